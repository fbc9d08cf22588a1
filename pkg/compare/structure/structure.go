// Package structure turns the definitions of the copies of one table into records, which are then compared as any are.
//
// Sources declare different things: a CSV file has no keys, and varchar(9) means nothing to another engine. So each
// fact of a definition has a circle, the sources among which it can be compared. A fact is left out of all the records
// unless every source is in its circle, or two that are disagree on it.
package structure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// Key is the field that says what a record is about, such as "column price".
const Key = "id"

// A Copy is one source's table.
type Copy struct {
	// Name is the source's, and Table is empty unless several are compared.
	Name, Table string
	source.Schema
	// Rename has the names that the other copies give to its columns.
	Rename map[string]string
	// Target returns the name that the other copies give to a table that a foreign key refers to, and its Rename.
	Target func(source.ForeignKey) (name string, rename map[string]string)
}

// A Choice says which columns count, by any spelling that folds to their names.
type Choice struct {
	Folding        record.Folding
	Fields, Ignore []string
}

// A Listing is the structure of one copy, as far as it is compared. It is plain data.
type Listing struct {
	Name string
	// Records has the fields of each by its Key.
	Records map[string]map[string]string
	// Spelt has, by a Key that is in lower case, the same with the sources' own names.
	Spelt   map[string]string
	Outcome source.Outcome
}

// List returns a Listing for each copy, which must have a Structure.
func List(copies []Copy, choice Choice) ([]*Listing, error) {
	names := newSpellings(copies, choice)
	if err := names.checkChosen(); err != nil {
		return nil, err
	}
	all := make([]*facts, len(copies))
	compared := make([]records, len(copies))
	for i, c := range copies {
		all[i] = factsOf(c, names)
		compared[i] = records{}
	}
	agreeOnFamilies(all)
	for _, at := range placesIn(all) {
		if at.field == exactType {
			continue
		}
		shown := at.field
		if shown == typeFamily && isCompared(all, place{at.id, exactType}) {
			at.field = exactType
		}
		if !isCompared(all, at) {
			continue
		}
		for i, f := range all {
			compared[i].add(at.id, shown, f.values[at])
		}
	}
	listings := make([]*Listing, len(copies))
	for i, f := range all {
		listings[i] = compared[i].list(record.Naming{Exact: names.Folding.Exact})
		listings[i].Name, listings[i].Outcome = f.Name, f.outcome(all)
	}
	return listings, nil
}

// placesIn returns each place once, with that of a record's existence before its fields.
func placesIn(all []*facts) []place {
	seen := map[place]string{}
	for _, f := range all {
		maps.Copy(seen, f.values)
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.field, b.field))
	})
}

func isCompared(all []*facts, at place) bool {
	valueIn := map[circle]string{}
	for _, f := range all {
		c := f.circleOf(at)
		other, isMet := valueIn[c]
		if c != noCircle && isMet && other != f.values[at] {
			return true
		}
		valueIn[c] = f.values[at]
	}
	_, isUndeclared := valueIn[noCircle]
	return len(valueIn) == 1 && !isUndeclared
}

// agreeOnFamilies gives a column one family in all copies, if all of its types can stand for that.
func agreeOnFamilies(all []*facts) {
	for _, f := range slices.Backward(all) { // The first copy has the last word.
		for id, families := range f.families {
			at := slices.IndexFunc(families, func(family source.TypeFamily) bool {
				return !slices.ContainsFunc(all, func(other *facts) bool {
					return other.families[id] != nil && !slices.Contains(other.families[id], family)
				})
			})
			for _, other := range all {
				if at >= 0 && other.families[id] != nil {
					other.values[place{id, typeFamily}] = string(families[at])
				}
			}
		}
	}
}

// records has the fields of each by its id.
type records map[string]map[string]string

func (r records) add(id, field, value string) {
	switch {
	case value == "":
	case field == existence:
		r[id] = map[string]string{}
	case r[id] != nil:
		r[id][field] = value
	}
}

// list folds the names in the ids, so that their letter case does not count against a line of another call either.
func (r records) list(naming record.Naming) *Listing {
	l := &Listing{Records: records{}, Spelt: map[string]string{}}
	for id, fields := range r {
		suffix := ""
		if fields[details] != "" {
			suffix = ": " + fields[details]
		}
		key := naming.Fold(id) + suffix
		l.Records[key] = maps.Clone(fields)
		delete(l.Records[key], details)
		if key != id+suffix {
			l.Spelt[key] = id + suffix
		}
	}
	return l
}

// Schema is that of the records of every Listing.
func Schema() source.Schema {
	return source.Schema{Key: []string{Key}, Nature: source.Nature{Family: "structure"}}
}

// Table returns the records in the place of the rows of original, which is closed with it.
func (l *Listing) Table(original source.Table) source.Table {
	return source.Table{Schema: Schema(), Reader: reader{original.Reader, l}}
}

type reader struct {
	source.Reader
	listing *Listing
}

func (r reader) Read(_ context.Context, sinks ...record.Sink) (source.Outcome, error) {
	l := r.listing
	field := func(name, value string) record.Field {
		return record.Field{Name: []byte(name), Kind: record.Text, Value: []byte(value)}
	}
	for i, id := range slices.Sorted(maps.Keys(l.Records)) {
		fields := l.Records[id]
		rec := record.Record{Fields: []record.Field{field(Key, id)}, Place: record.Place{File: l.Name, Row: int64(i + 1)}}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			rec.Fields = append(rec.Fields, field(name, fields[name]))
		}
		if err := sinks[0](&rec); err != nil {
			return l.Outcome, err
		}
	}
	return l.Outcome, nil
}

// Engines names what the copies are of. Listings can be compared only with those of the same.
func Engines(copies []Copy) string {
	var engines []string
	for _, c := range copies {
		engines = append(engines, cmp.Or(string(c.Family), string(c.Kind)))
	}
	slices.Sort(engines)
	return strings.Join(slices.Compact(engines), " and ")
}

func (c Copy) ofTable() string {
	if c.Table == "" {
		return ""
	}
	return " of " + c.Table
}

// outcome tells what the records do not.
func (f *facts) outcome(all []*facts) (outcome source.Outcome) {
	declaresMore := func(other *facts) bool { return other.Structure.HasConstraints }
	switch {
	case len(f.families) == 0 && !f.Structure.HasConstraints:
		outcome.Warn(source.Notef("%s declares only the names of its columns, so no more is compared with it", f.Name))
	case !f.Structure.HasConstraints && slices.ContainsFunc(all, declaresMore):
		outcome.Warn(source.Notef("%s declares no nullability, keys or indexes, so those are not compared with it", f.Name))
	}
	if len(f.leftOut) > 0 && f == all[0] {
		outcome.Warn(source.Notef("the structure of %s is not compared, as the rules say", text.List(f.leftOut)))
	}
	for _, column := range slices.Sorted(maps.Keys(f.sequences)) {
		isUnlike := func(other *facts) bool {
			return other.Structure.HasConstraints && other.sequences[column] != source.SequenceBehind
		}
		state := f.sequences[column]
		switch {
		case state == source.SequenceHidden:
			outcome.Unread = append(outcome.Unread, source.Unread{
				Where: f.Name, What: "sequence of the column", Name: column, Why: "for want of a right", IsUnknown: true,
				Remedy: fmt.Sprintf("--ignore %s, or GRANT SELECT on the sequence and the column", text.ShellWord(column)),
			})
		case state == source.SequenceBehind && !slices.ContainsFunc(all, isUnlike):
			outcome.Warn(source.Notef("%s: the sequence of %s%s is behind the column's values",
				f.Name, text.Quote(column), f.ofTable()))
		}
	}
	return outcome
}
