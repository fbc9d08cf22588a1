package fingerprint

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"seedpipe/pkg/record"
	"seedpipe/pkg/record/jsonl"
)

// variedJob returns a Job with the settings that the bits of choice stand for.
func variedJob(choice uint16) Job {
	var job Job
	for bit, set := range []func(){
		func() { job.Rules.Loose = true },
		func() { job.KeepsSpellings = true },
		func() { job.LacksNull, job.LendsNumbers, job.SetsAside = true, true, true },
		func() { job.Rules.Key = []string{"id", "a"} },
		func() { job.Rules.Ignore = []string{"updated_at", "b.x"} },
		func() { job.Rules.Trim = []string{"*"} },
		func() { job.Category = "b" },
		func() { job.Kept = new(Kept) },
	} {
		if choice&(1<<bit) != 0 {
			set()
		}
	}
	return job
}

// everythingOf returns all that a Builder makes of what feed gives it, as text.
func everythingOf(t *testing.T, choice uint16, hasDetail bool, feed func(*Builder) error) string {
	job := variedJob(choice)
	var out bytes.Buffer
	job.Rules, _ = job.Rules.Tidy()
	if hasDetail {
		job.Detail = NewDetailWriter(&out, new(Line))
	}
	if job.Kept != nil {
		defer job.Kept.Close()
	}
	b := NewBuilder(job)
	readErr := feed(b)
	result, err := Finish([]*Builder{b}, nil)
	if err != nil {
		t.Fatal(err)
	}
	line, err := jsonl.Marshal(result.Fingerprint)
	fmt.Fprintln(&out, string(line), err, readErr, result.Key, result.Damage, result.Seen, result.Numbers)
	if b.keeper != nil {
		fmt.Fprintln(&out, b.keeper.size(), b.keeper.pending)
		out.Write(b.keeper.tail)
	}
	return out.String()
}

func checkUsual(t *testing.T, choice uint16, records string) {
	feed := func(examinesAll bool) func(*Builder) error {
		return func(b *Builder) error {
			in := jsonl.Reader{In: strings.NewReader(records), Name: "in"}
			return in.Read(t.Context(), func(rec *record.Record) error {
				b.mayResolveUsual = b.mayResolveUsual && !examinesAll
				for i := range b.slots {
					b.slots[i].isPlain = b.slots[i].isPlain && !examinesAll
				}
				return b.Add(rec)
			})
		}
	}
	got, want := everythingOf(t, choice, true, feed(false)), everythingOf(t, choice, true, feed(true))
	if got != want {
		t.Fatalf("job %b, records %.2000s\ngave %.2000q\nwant %.2000q", choice, records, got, want)
	}
}

func variedRecords(random *rand.Rand, count int) string {
	values := []string{
		`""`, `"x"`, `" x"`, `"TRUE"`, `"2.0"`, `2.50`, `-0.0`, `1e2`, `true`, `[1.0,"a"]`, `["a,","b"]`, `["a",1.0,"b"]`, `{"x":1,"a":2}`, `"2026-01-02"`, `"NaN"`,
		`"\ud800"`, `"` + strings.Repeat("long", 1100) + `"`, `null`,
	}
	numbers := []string{"7", "70", "7.0", "0.70", "7e1", "0", "-0", "-0.0", strings.Repeat("9", 60)}
	var records strings.Builder
	for range count {
		id := fmt.Sprintf(`"%0*d"`, 1+random.IntN(1<<random.IntN(10)), random.IntN(50))
		if random.IntN(3) == 0 {
			id = numbers[random.IntN(len(numbers))]
		}
		fmt.Fprintf(&records, `{"id":%s`, id)
		fmt.Fprintf(&records, `,"a":%s`, values[random.IntN(len(values)-1)])
		for _, name := range []string{"b", "updated_at", strings.Repeat("name", 10)} {
			if random.IntN(4) > 0 {
				fmt.Fprintf(&records, `,%q:%s`, name, values[random.IntN(len(values))])
			}
		}
		records.WriteString("}\n")
	}
	return records.String()
}

func TestUsualValuesEqualExaminedOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for choice := range uint16(256) {
		checkUsual(t, choice, variedRecords(random, random.IntN(40)))
	}
}

func FuzzUsualValues(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, choice := range []uint16{0, 3, 5, 255} {
		f.Add(choice, variedRecords(random, 3))
	}
	f.Fuzz(func(t *testing.T, choice uint16, records string) {
		checkUsual(t, choice, strings.Repeat(records, 1+int(choice>>13)))
	})
}
