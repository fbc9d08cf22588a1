package search

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASegmentGivesBackWhatWasCounted(t *testing.T) {
	// Two terms differ only in their length, and one is larger than a block.
	vocabulary := []string{"a", "\x00a", "龍樹", "eight888", strings.Repeat("z", blockSize)}
	rapid.Check(t, func(t *rapid.T) {
		var builder SegmentBuilder
		want := map[string][]Posting{}
		for doc := range rapid.IntRange(1, 40).Draw(t, "docs") {
			for _, term := range vocabulary {
				var counts fieldCounts
				for field := range fieldCount {
					counts[field] = rapid.SampledFrom([]uint32{0, 0, 0, 1, 2, 200}).Draw(t, "count")
					for range counts[field] {
						builder.count([]byte(term), field)
					}
				}
				if counts != (fieldCounts{}) {
					want[term] = append(want[term], Posting{Doc: int32(doc), counts: counts})
				}
			}
			builder.EndDoc(int64(1 + 300*doc))
		}
		segment := builder.Finish()

		index := NewIndex(0)
		err := index.AddSegment(AppendDocs(nil, segment.Docs))
		if err != nil || !reflect.DeepEqual(index.Docs, segment.Docs) {
			t.Fatalf("got the documents %v, %v; want %v", index.Docs, err, segment.Docs)
		}
		for _, term := range vocabulary {
			for _, block := range segment.Blocks {
				if err := index.Load(term, block.Data); err != nil {
					t.Fatal(err)
				}
			}
			got, err := index.Postings(nil, term)
			if err != nil || !reflect.DeepEqual(got, want[term]) {
				t.Fatalf("%.10q: got %v, %v; want %v", term, got, err, want[term])
			}
		}
	})
}

func TestSkippingFindsTheDocumentThatReadingDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docs := make([]Doc, rapid.IntRange(1, 20).Draw(t, "docs"))
		var last int64
		for i := range docs {
			last += rapid.SampledFrom([]int64{1, 1, 1, 1, 2, 70}).Draw(t, "step")
			docs[i].Number, docs[i].Gone = last, rapid.Bool().Draw(t, "gone")
			for field := range fieldCount {
				docs[i].lengths[field] = rapid.SampledFrom([]uint32{0, 127, 128, 1 << 14, 1 << 31}).Draw(t, "length")
			}
		}
		place := rapid.IntRange(0, len(docs)-1).Draw(t, "place")
		reader := newDocReader(AppendDocs(nil, docs))
		reader.skipTo(uint64(place), last)
		got := reader.next()
		if got != docs[place] || reader.in.err() != nil {
			t.Fatalf("got %v, %v; want %v", got, reader.in.err(), docs[place])
		}
	})
}

func FuzzDamagedBytes(f *testing.F) {
	f.Add([]byte{1, 2, 0, 0, 1}, []byte{1, 'a', 1, 0})
	f.Add([]byte{1, 2, 0, 0, 1}, []byte{1, 'a', 1, 4})
	f.Fuzz(func(t *testing.T, docs, block []byte) {
		index := NewIndex(len(docs))
		err := errors.Join(index.AddSegment(docs), index.Load("a", block))
		if err != nil {
			return
		}
		found, _ := index.Postings(nil, "a")
		for _, p := range found {
			if p.Doc < 0 || int(p.Doc) >= len(index.Docs) {
				t.Fatalf("a posting names document %d of %d", p.Doc, len(index.Docs))
			}
		}
	})
}
