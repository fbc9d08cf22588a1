package record

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// textOf takes ";" for the end of a record, so that a line end is no safe place to cut.
func textOf(text string) TwinText {
	return TwinText{
		In:           strings.NewReader(text),
		WholeRecords: func(data []byte) int { return bytes.LastIndexByte(data, ';') + 1 },
		NewParser: func(sink Sink) func([]byte) error {
			return func(piece []byte) error { return sink(&Record{DefaultKey: piece}) }
		},
	}
}

// checkPieces holds that each text is its pieces, cut between records. It returns the size of the common ones.
func checkPieces(t *testing.T, texts [2]string, window int) (common int) {
	var got [2][]byte
	var sinks TwinSinks
	for owner, sides := range [][]TwinOwner{FirstTwin: {FirstTwin}, SecondTwin: {SecondTwin}, BothTwins: {FirstTwin, SecondTwin}} {
		sinks.ByOwner[owner] = func(rec *Record) error {
			for _, side := range sides {
				if len(got[side]) > 0 && !bytes.HasSuffix(got[side], []byte(";")) {
					t.Errorf("text %d is cut inside a record, at %d", side, len(got[side]))
				}
				got[side] = append(got[side], rec.DefaultKey...)
			}
			common += (len(sides) - 1) * len(rec.DefaultKey)
			return nil
		}
	}
	err := readTwins(t.Context(), textOf(texts[FirstTwin]), textOf(texts[SecondTwin]), []TwinSinks{sinks}, window)
	if err != nil || string(got[FirstTwin]) != texts[FirstTwin] || string(got[SecondTwin]) != texts[SecondTwin] {
		t.Fatalf("window %d: %.500q became %.500q, %v", window, texts, got, err)
	}
	return common
}

func TestPiecesMakeUpBothTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		records := make([]string, 5000)
		for i := range records {
			records[i] = fmt.Sprintf("%d\n%x;", i, random.Uint64())
		}
		edited := slices.Clone(records)
		for range round % 8 {
			at := random.IntN(len(edited) - 50)
			inserted := slices.Repeat([]string{"new\n;"}, random.IntN(50))
			edited = slices.Replace(edited, at, at+random.IntN(50), inserted...)
		}
		texts := [2]string{strings.Join(records, ""), strings.Join(edited, "") + "no end"[:round%3]}
		common := checkPieces(t, texts, 32<<10)
		if common < len(texts[FirstTwin])*3/4 {
			t.Errorf("round %d: only %d of %d bytes were found common", round, common, len(texts[FirstTwin]))
		}
		checkPieces(t, [2]string{texts[SecondTwin], texts[FirstTwin][:random.IntN(len(texts[FirstTwin]))]}, 1+random.IntN(2000))
	}
}

func TestBatchesEndInOrderAndNotAfterAFailure(t *testing.T) {
	var whole strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&whole, "%d\n;", i)
	}
	for _, faulty := range []string{"none", ";15000\n"} {
		var ended []byte
		sinks := make([]TwinSinks, 4)
		for i := range sinks {
			var batch []byte
			take := func(rec *Record) error {
				batch = append(batch, rec.DefaultKey...)
				if bytes.Contains(append([]byte(";"), rec.DefaultKey...), []byte(faulty)) {
					return errLongRecord
				}
				return nil
			}
			sinks[i] = TwinSinks{ByOwner: [3]Sink{take, take, take}, EndBatch: func() error {
				ended, batch = append(ended, batch...), nil
				return nil
			}}
		}
		err := readTwins(t.Context(), textOf(whole.String()), textOf(whole.String()), sinks, 500)
		want, _, fails := strings.Cut(whole.String(), faulty)
		if (err != nil) != fails || !strings.HasPrefix(want+";", string(ended)) || len(want)-len(ended) > 500 {
			t.Errorf("%q: %d bytes of %d were passed on, ending in %q; %v", faulty, len(ended), len(want), ended[len(ended)-20:], err)
		}
	}
}

func TestFailures(t *testing.T) {
	ignore := func(*Record) error { return nil }
	broken := textOf("")
	broken.In = iotest.TimeoutReader(strings.NewReader("a;"))
	long := textOf(strings.Repeat("a", largestTwinWindow+1))
	for name, second := range map[string]TwinText{"broken": broken, "long": long} {
		if ReadTwins(t.Context(), textOf("a;"), second, []TwinSinks{{ByOwner: [3]Sink{ignore, ignore, ignore}}}) == nil {
			t.Errorf("the %s text gave no error", name)
		}
	}
}

func FuzzPieces(f *testing.F) {
	f.Add("a\n;b\n;", "c;", "d\n;e;", uint16(700))
	f.Fuzz(func(t *testing.T, shared, first, second string, window uint16) {
		run := strings.Repeat(shared, 1+600/(1+len(shared)))
		checkPieces(t, [2]string{run + first + run + second, run + second + run}, 1+int(window))
	})
}
