// Package fingerprint reduces a source's records to a few sums, and reads and
// writes the lines that carry them from fprint to coherent.
//
// Every hash is a sum over records. So the order of the records never matters,
// and the fingerprints of parts, made on other cores or other machines, add up
// to that of the whole. docs/fingerprint.md gives the bytes.
package fingerprint

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/zeebo/xxh3"

	"seedpipe/pkg/sketch"
)

// Flavour says what a fingerprint was made from.
type Flavour string

// The flavours.
const (
	Full    Flavour = "full"    // every record
	Partial Flavour = "partial" // a server's summary
)

// A Fingerprint stands for a source's content.
type Fingerprint struct {
	Flavour Flavour `json:"flavour"`
	Count   int64   `json:"record_count"`
	// IDSet, Content and Fields are set if it is Full. Sketch may be.
	IDSet   *Sum `json:"id_set_hash,omitzero"`
	Content *Sum `json:"content_hash,omitzero"`
	// A full source's latest record is for display only.
	LatestTimestamp string `json:"latest_timestamp,omitzero"`
	LatestID        string `json:"latest_id,omitzero"`
	// Categories is set if a summary has them, or the object names their field.
	Categories  *Sum             `json:"categories_hash,omitzero"`
	PayloadKeys []string         `json:"source_payload_keys,omitzero"`
	Fields      map[string]Field `json:"fields,omitzero"`
	Sketch      *sketch.Sketch   `json:"sketch,omitzero"`
}

// A Field stands for all the values of one name.
type Field struct {
	Count int64 `json:"count"`
	// Types are the sorted names of the values' kinds. They are not hashed.
	Types []string `json:"types"`
	Hash  Sum      `json:"hash"`
}

// HashCategories returns what Categories is for records with these counts.
func HashCategories(counts map[string]int64) *Sum {
	var total Sum
	for name, count := range counts {
		total.Add(Sum(xxh3.HashString128(name)), count)
	}
	return &total
}

// Merge adds the full fingerprint of another part of the same source. It keeps
// none of other's memory.
func (f *Fingerprint) Merge(other *Fingerprint) {
	f.Count += other.Count
	f.IDSet.add(*other.IDSet)
	f.Content.add(*other.Content)
	if other.LatestTimestamp > f.LatestTimestamp || other.LatestTimestamp == f.LatestTimestamp && other.LatestID > f.LatestID {
		f.LatestTimestamp, f.LatestID = other.LatestTimestamp, other.LatestID
	}
	for name, part := range other.Fields {
		field := f.Fields[name]
		field.Count += part.Count
		field.Hash.add(part.Hash)
		field.Types = union(field.Types, part.Types)
		f.Fields[name] = field
	}
	if f.Categories != nil && other.Categories != nil {
		f.Categories.add(*other.Categories)
	} else {
		f.Categories = nil
	}
	if f.Sketch != nil && other.Sketch != nil {
		f.Sketch.Merge(other.Sketch)
	} else {
		f.Sketch = nil
	}
}

// Empty returns the full fingerprint of no records, to Merge parts into.
func Empty() *Fingerprint {
	return &Fingerprint{
		Flavour: Full, IDSet: new(Sum), Content: new(Sum), Categories: new(Sum),
		Fields: map[string]Field{}, Sketch: new(sketch.Sketch),
	}
}

// UnmarshalJSON refuses a fingerprint that lacks what its flavour needs. Two
// with nothing in them would otherwise agree.
func (f *Fingerprint) UnmarshalJSON(data []byte) error {
	type plain Fingerprint
	*f = Fingerprint{Count: -1}
	switch err := json.Unmarshal(data, (*plain)(f)); {
	case err != nil:
		return err
	case f.Flavour != Full && f.Flavour != Partial:
		return fmt.Errorf("the flavour %q is not full or partial", f.Flavour)
	case f.Count < 0:
		return errors.New("record_count is missing or negative")
	case f.Flavour == Full && (f.IDSet == nil || f.Content == nil):
		return errors.New("id_set_hash or content_hash is missing")
	}
	return nil
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
