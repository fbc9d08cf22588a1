package structure

import (
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/source"
)

// A place is one field of one record.
type place struct{ id, field string }

// The fields. The first three are not shown under these names.
const (
	existence  = ""
	exactType  = "exact type" // is shown in the place of the family
	details    = "details"    // are shown in the id, which is all that is seen of a record that a copy lacks
	typeFamily = "type"
	nullable   = "nullable"
	numbered   = "numbered"
)

// columnID begins the id of a column.
const columnID = "column "

// A circle names the sources among which a fact can be compared: everyone, or those of an engine.
type circle string

const (
	noCircle circle = ""
	everyone circle = "*"
)

// facts are all that one copy declares.
type facts struct {
	Copy
	values map[place]string
	// families are by a record's id, and sequences by a column's name.
	families  map[string][]source.TypeFamily
	sequences map[string]source.Sequence
	// leftOut are the columns that the user has not chosen.
	leftOut []string

	names *spellings
}

func factsOf(c Copy, names *spellings) *facts {
	f := &facts{
		Copy: c, names: names, values: map[place]string{}, families: map[string][]source.TypeFamily{},
		sequences: map[string]source.Sequence{},
	}
	for _, column := range c.Structure.Columns {
		if names.count(c, column.Name) {
			f.addColumn(column)
		} else {
			f.leftOut = append(f.leftOut, column.Name)
		}
	}
	key := c.Structure.PrimaryKey
	if len(key) > 0 && names.count(c, key...) {
		f.values[place{"primary key (" + names.list(c, key) + ")", existence}] = "yes"
	}
	f.addIndexes()
	f.addForeignKeys()
	return f
}

// circleOf returns noCircle if the copy cannot say what stands at a place.
func (f *facts) circleOf(at place) circle {
	isOfColumn := strings.HasPrefix(at.id, columnID)
	hasRecord := f.values[place{at.id, existence}] != ""
	switch {
	case isOfColumn && at.field == existence:
		return everyone
	case at.field == typeFamily || at.field == exactType:
		return f.circleOfType(at, hasRecord)
	case !f.Structure.HasConstraints, at.field == numbered && f.Structure.NumbersUnasked:
		return noCircle
	case at.field == details:
		return circle(f.Family)
	}
	return everyone
}

func (f *facts) circleOfType(at place, hasColumn bool) circle {
	switch {
	case hasColumn && f.values[at] == "":
		return noCircle
	case at.field == typeFamily:
		return everyone
	}
	return circle(f.Family)
}

func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}

func (f *facts) addColumn(column source.Column) {
	name := f.names.of(f.Copy, column.Name)
	id := columnID + quoted(name)
	f.values[place{id, existence}] = "yes"
	f.values[place{id, exactType}], f.values[place{id, typeFamily}] = column.Type, ""
	if len(column.Families) > 0 {
		f.values[place{id, typeFamily}], f.families[id] = string(column.Families[0]), column.Families
	}
	if !f.Structure.HasConstraints {
		return
	}
	isInKey := slices.Contains(f.Structure.PrimaryKey, column.Name)
	f.values[place{id, nullable}] = yesOrNo(!column.NotNull && !isInKey)
	if f.Structure.NumbersUnasked {
		return
	}
	f.values[place{id, numbered}] = yesOrNo(column.Sequence != source.NoSequence)
	f.sequences[name] = column.Sequence
	if column.Sequence == source.SequenceBehind {
		f.values[place{"sequence of " + quoted(name) + " is behind its values", existence}] = "yes"
	}
}

// addIndexes makes one record of those that differ only in their details, and counts them.
func (f *facts) addIndexes() {
	variants := map[string][]string{}
	for _, index := range f.Structure.Indexes {
		if !f.names.count(f.Copy, index.Columns...) {
			continue
		}
		id := "index"
		if index.IsUnique {
			id = "unique key"
		}
		if index.IsForSearch {
			id = "search " + id
		}
		if index.IsPartial {
			id = "partial " + id
		}
		id += " (" + f.names.list(f.Copy, index.Columns) + ")"
		variants[id] = append(variants[id], index.Details)
	}
	for id, all := range variants {
		all = distinct(all)
		f.values[place{id, existence}], f.values[place{id, details}] = "yes", strings.Join(all, "; ")
		if len(all) > 1 {
			f.values[place{id, "count"}] = fmt.Sprint(len(all))
		}
	}
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func (f *facts) addForeignKeys() {
	variants := map[place][]string{}
	for _, key := range f.Structure.ForeignKeys {
		if !f.names.count(f.Copy, key.Columns...) {
			continue
		}
		table, rename := f.Target(key)
		id := fmt.Sprintf("foreign key (%s) to %s (%s)",
			f.names.list(f.Copy, key.Columns), quoted(f.names.ofTable(table)), f.names.list(Copy{Rename: rename}, key.Targets))
		for field, value := range map[string]string{
			existence: "yes", "on_delete": action(key.OnDelete), "on_update": action(key.OnUpdate), details: key.Details,
		} {
			variants[place{id, field}] = append(variants[place{id, field}], value)
		}
	}
	for at, all := range variants {
		f.values[at] = strings.Join(distinct(all), "; ")
	}
}

// action takes RESTRICT for NO ACTION, since each is the default of some engine and both refuse the change.
func action(words string) string {
	words = strings.ToLower(words)
	if words == "" || words == "restrict" {
		return "no action"
	}
	return words
}
