package source

import (
	"context"
	"slices"
	"strings"

	"seedpipe/pkg/fault"
)

// A Structure is how a table is defined. Its names are as the source spells them.
type Structure struct {
	Columns []Column
	// HasConstraints says that it can declare nullability, keys, indexes and sequences, so that it has none but these.
	HasConstraints bool
	// NumbersUnasked says that its engine numbers keys by itself, so that it cannot tell which were meant to be.
	NumbersUnasked bool
	PrimaryKey     []string
	// Indexes include unique keys, but not the primary one.
	Indexes     []Index
	ForeignKeys []ForeignKey
}

// A Column is part of a Structure.
type Column struct {
	Name string
	// Type is exact, and means something only within its engine. It is empty if none is declared.
	Type string
	// Families are those of other engines' types that it may stand for, its own first.
	Families []TypeFamily
	NotNull  bool
	Sequence Sequence
}

// A TypeFamily names the types that hold the same sort of value in all engines.
// A type that is of none of these is a family of its own.
type TypeFamily string

// The families.
const (
	Integers   TypeFamily = "integer"
	Decimals   TypeFamily = "decimal"
	Floats     TypeFamily = "float"
	Booleans   TypeFamily = "boolean"
	Texts      TypeFamily = "text"
	ByteValues TypeFamily = "bytes"
	Bits       TypeFamily = "bits"
	Dates      TypeFamily = "date"
	ClockTimes TypeFamily = "time"
	Timestamps TypeFamily = "timestamp"
	Intervals  TypeFamily = "interval"
	UUIDs      TypeFamily = "uuid"
	JSONValues TypeFamily = "json"
	Arrays     TypeFamily = "array"
)

// Sequence says whether a column's new values are numbered, and whether the next number is free.
type Sequence int

// The states of a sequence.
const (
	NoSequence Sequence = iota
	SequenceAhead
	SequenceBehind
	SequenceHidden // The user may not read it, or its column.
)

// An Index is part of a Structure.
type Index struct {
	// Columns has "" in the place of an expression.
	Columns             []string
	IsUnique, IsPartial bool
	// Details are all else that defines it, such as its expressions, its condition and its method, in its engine's words.
	Details string
	// IsForSearch marks one of words or shapes, which cannot stand in for one that orders its columns.
	IsForSearch bool
}

// A ForeignKey is part of a Structure.
type ForeignKey struct {
	Columns []string
	// Table is the own name of the one that it refers to, and Targets are the columns there.
	Table   string
	Targets []string
	// Schema is that table's, if it is not the one of the key's own table.
	Schema string `json:",omitzero"`
	// OnDelete and OnUpdate are SQL's words, such as CASCADE, or empty.
	OnDelete, OnUpdate string
	// Details are as in an Index.
	Details string
}

// describe sets the Structure of a table that has just been opened.
func (t *Table) describe(ctx context.Context, location string) (err error) {
	switch {
	case t.Structure != nil: // Another kind has opened it.
	case t.Describe != nil:
		t.Structure, err = t.Describe(ctx)
	case len(t.Columns) == 0:
		return fault.Errorf("%s declares no columns, so --structure has nothing to compare", location)
	default:
		t.Structure = t.PlainStructure()
	}
	return err
}

var baseFamilies = map[Base][]TypeFamily{
	TextType: {Texts}, CharType: {Texts}, NumberType: {Decimals, Integers, Floats}, BoolType: {Booleans},
	JSONType: {JSONValues}, BytesType: {ByteValues}, DateType: {Dates}, LocalTimeType: {Timestamps},
	InstantType: {Timestamps},
}

// Families returns those of which a type with this base may be.
func (b Base) Families() []TypeFamily { return baseFamilies[b] }

// PlainStructure returns what follows from the columns and the types that they lend.
func (s Schema) PlainStructure() *Structure {
	structure := new(Structure)
	for _, name := range s.Columns {
		column, lent := Column{Name: name}, s.Types[name]
		switch {
		case s.Typing != ColumnTypes: // Its types, if any, are those of the values that it happens to hold.
		case lent.Array:
			column.Families = []TypeFamily{Arrays, JSONValues}
		default:
			column.Families = lent.Base.Families()
		}
		structure.Columns = append(structure.Columns, column)
	}
	return structure
}

// addPart makes s that of a table in several files. A column has every type that it has in one of them.
func (s *Structure) addPart(part *Structure) {
	const or = " or "
	for _, added := range part.Columns {
		at := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == added.Name })
		if at < 0 {
			s.Columns = append(s.Columns, added)
			continue
		}
		own := &s.Columns[at]
		types := strings.Split(own.Type, or)
		switch {
		case added.Type == "" || slices.Contains(types, added.Type):
		case own.Type == "":
			*own = added
		default:
			own.Type = strings.Join(slices.Sorted(slices.Values(append(types, added.Type))), or)
			own.Families = slices.DeleteFunc(slices.Clone(own.Families), func(f TypeFamily) bool {
				return !slices.Contains(added.Families, f)
			})
			if len(own.Families) == 0 {
				own.Families = []TypeFamily{"several"}
			}
		}
	}
}
