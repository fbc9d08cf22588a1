package record

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"seedpipe/pkg/fault"
	"seedpipe/pkg/text"
)

// Naming says what a source's fields are called and which of them are the key.
type Naming struct {
	// Key lists the key's fields by their new names. If empty, it is id, else _id.
	Key []string
	// Rename maps old names to new ones.
	Rename map[string]string
	// Exact keeps names apart that differ only in ASCII letter case.
	Exact bool
}

// Fold returns the name by which a field is known: in lower case, unless Exact.
func (n Naming) Fold(name string) string {
	if n.Exact {
		return name
	}
	folded := []byte(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}

// Renamed returns what the source's field name is called after renaming.
func (n Naming) Renamed(name string) string {
	renamed, ok := n.Rename[name]
	if ok {
		return renamed
	}
	for old, renamed := range n.Rename {
		if n.Fold(old) == n.Fold(name) {
			return renamed
		}
	}
	return name
}

// KeySpellings returns the key's fields, and the names that are renamed to those.
func (n Naming) KeySpellings() []string {
	spellings := slices.Clone(n.Key)
	for _, old := range slices.Sorted(maps.Keys(n.Rename)) {
		if slices.ContainsFunc(n.Key, func(name string) bool { return n.Fold(name) == n.Fold(n.Rename[old]) }) {
			spellings = append(spellings, old)
		}
	}
	return spellings
}

// A Column is what a Resolver knows of one field name of its source.
type Column struct {
	// Name is the name after renaming and folding; Spelling is it before folding.
	Name, Spelling string
	// Index numbers the distinct Names from 0, in the order first seen.
	Index int

	given string // as in the source
	// head and tail are the endsOf given.
	head, tail uint64
}

// A Resolver applies a Naming to the records of one source. It is fast when a
// record has the fields of the one before. Each goroutine needs its own.
type Resolver struct {
	naming  Naming
	byGiven map[string]*Column
	index   map[string]int // Column.Index by Name
	keys    [][]string     // the candidates for the key, folded

	columns []*Column // of the current record
	// position[i] is the field of the current record whose column has Index i, if
	// columns agrees. Entries from earlier records are left lying.
	position []int
	keyAt    [][]int // for each candidate, the positions of its fields or -1
	chosen   int     // the candidate that keys the current record

	key, part []byte
	_         Pad
}

// NewResolver returns a Resolver for one source.
func NewResolver(n Naming) *Resolver {
	r := &Resolver{naming: n, byGiven: map[string]*Column{}, index: map[string]int{}, keys: [][]string{{"id"}, {"_id"}}}
	if len(n.Key) > 0 {
		r.keys = [][]string{slices.Clone(n.Key)}
		for i, name := range n.Key {
			r.keys[0][i] = n.Fold(name)
		}
	}
	for _, key := range r.keys {
		r.keyAt = append(r.keyAt, slices.Repeat([]int{-1}, len(key)))
	}
	return r
}

// Columns returns the column of each of rec's fields, valid until the next
// call. It fails, naming the place, if two fields come to one name.
func (r *Resolver) Columns(rec *Record) ([]*Column, error) {
	if r.sameNames(rec.Fields) {
		return r.columns, nil
	}
	r.columns = r.columns[:0]
	for i := range rec.Fields {
		if err := r.add(rec.Fields[i].Name); err != nil {
			r.columns = r.columns[:0]
			r.locateKeys()
			return nil, rec.Place.Wrap(err)
		}
	}
	r.locateKeys()
	return r.columns, nil
}

func (r *Resolver) sameNames(fields []Field) bool {
	if len(fields) != len(r.columns) {
		return false
	}
	for i, c := range r.columns {
		name := fields[i].Name
		head, tail := endsOf(name)
		if len(name) != len(c.given) || head != c.head || tail != c.tail || len(name) > 16 && string(name) != c.given {
			return false
		}
	}
	return true
}

// endsOf returns a name's first and last bytes. With its length, they tell all of one of up to 16 bytes.
func endsOf(name []byte) (head, tail uint64) {
	size := len(name)
	switch {
	case size >= 8:
		return binary.LittleEndian.Uint64(name), binary.LittleEndian.Uint64(name[size-8:])
	case size >= 4:
		return uint64(binary.LittleEndian.Uint32(name)), uint64(binary.LittleEndian.Uint32(name[size-4:]))
	}
	for _, c := range name {
		head = head<<8 | uint64(c)
	}
	return head, 0
}

func (r *Resolver) add(given []byte) error {
	c := r.byGiven[string(given)]
	if c == nil {
		if len(r.byGiven) == MaxNames {
			return ErrTooManyNames
		}
		c = r.newColumn(string(given))
	}
	at := r.find(c.Index)
	if at >= 0 {
		return r.clash(r.columns[at], c)
	}
	r.position[c.Index] = len(r.columns)
	r.columns = append(r.columns, c)
	return nil
}

func (r *Resolver) newColumn(given string) *Column {
	c := &Column{given: given, Spelling: r.naming.Renamed(given)}
	c.Name = r.naming.Fold(c.Spelling)
	c.head, c.tail = endsOf([]byte(given))
	index, known := r.index[c.Name]
	if !known {
		index = len(r.index)
		r.index[c.Name] = index
		r.position = append(r.position, 0)
	}
	c.Index = index
	r.byGiven[given] = c
	return c
}

// find returns the position of the current record's column with index, or -1.
func (r *Resolver) find(index int) int {
	at := r.position[index]
	if at < len(r.columns) && r.columns[at].Index == index {
		return at
	}
	return -1
}

func (r *Resolver) clash(a, b *Column) error {
	first, second := text.Quote(a.given), text.Quote(b.given)
	switch {
	case a == b:
		return fault.Errorf("the field %s occurs twice", first)
	case r.naming.Fold(a.given) == r.naming.Fold(b.given):
		return fault.Errorf("the fields %s and %s differ only in letter case; "+
			"pass --exact-names to keep them apart", first, second)
	}
	return fault.Errorf("the fields %s and %s are both %s after renaming; "+
		"--rename one of them to something else", first, second, text.Quote(a.Name))
}

func (r *Resolver) locateKeys() {
	for k, key := range r.keys {
		for i, name := range key {
			r.keyAt[k][i] = -1
			index, ok := r.index[name]
			if ok {
				r.keyAt[k][i] = r.find(index)
			}
		}
	}
}

// Resolve is Columns for a record that must have a key. If the key's field is
// missing and rec has a DefaultKey, it gives rec that field.
func (r *Resolver) Resolve(rec *Record) ([]*Column, error) {
	if _, err := r.Columns(rec); err != nil {
		return nil, err
	}
	for k, positions := range r.keyAt {
		if !slices.ContainsFunc(positions, func(at int) bool { return at < 0 || rec.Fields[at].Kind == Null }) {
			r.chosen = k
			return r.columns, nil
		}
	}
	if rec.DefaultKey == nil || len(r.keys[0]) > 1 {
		return nil, rec.Place.Wrap(r.noKey(rec))
	}
	at := r.keyAt[0][0]
	if at >= 0 {
		rec.Fields[at] = Field{Name: rec.Fields[at].Name, Kind: Text, Value: rec.DefaultKey, Nuance: FromName}
	} else {
		name := []byte(r.keys[0][0])
		rec.Fields = append(rec.Fields, Field{Name: name, Kind: Text, Value: rec.DefaultKey, Nuance: FromName})
	}
	rec.DefaultKey = nil
	return r.Resolve(rec)
}

// UsualKey is the fast path of Resolve and Key, for a record that has the names of the one last
// resolved and one text or number as its key. It may return nil for any.
func (r *Resolver) UsualKey(rec *Record) []byte {
	positions := r.keyAt[0]
	if r.chosen != 0 || len(positions) != 1 || positions[0] < 0 || !r.sameNames(rec.Fields) {
		return nil
	}
	f := &rec.Fields[positions[0]]
	switch {
	case len(f.Value) == 0:
		return nil
	case f.Kind == Number:
		return CutToCanonical(f.Value)
	case f.Kind == Text:
		return f.Value
	}
	return nil
}

// ErrNoKey is in the error for a record that lacks the key's fields.
var ErrNoKey = fault.Errorf("the record has no key")

// ErrEmptyKey is in the error for a record that has those fields, but no value in one.
var ErrEmptyKey = fault.Errorf("the record has no key")

func (r *Resolver) noKey(rec *Record) error {
	seen := make([]string, len(r.columns))
	for i, c := range r.columns {
		seen[i] = c.Spelling
	}
	for k, positions := range r.keyAt {
		for i, at := range positions {
			if at >= 0 && rec.Fields[at].Kind == Null {
				return fault.Errorf("%w: the field %s is null or empty", ErrEmptyKey, text.Quote(r.keys[k][i]))
			}
		}
	}
	wanted := "id or _id"
	if len(r.naming.Key) > 0 {
		wanted = strings.Join(r.naming.Key, ",")
	}
	return fault.Errorf("%w (%s); its fields are %s; choose with --key", ErrNoKey, fault.Safe(wanted), text.List(seen))
}

// KeyFields returns the names and the positions of the fields that key the
// record last given to Resolve. The caller does not change them.
func (r *Resolver) KeyFields() (names []string, positions []int) {
	return r.keys[r.chosen], r.keyAt[r.chosen]
}

// Key returns the key of the record last given to Resolve, valid until the next call or
// the record's end: a canonical value, or for several fields a JSON array of them as text.
func (r *Resolver) Key(rec *Record, c *Canonical) []byte {
	positions := r.keyAt[r.chosen]
	if len(positions) == 1 {
		f := &rec.Fields[positions[0]]
		if f.Kind == Text && !c.NFC && len(f.Value) > 0 {
			return f.Value
		}
		r.key = c.Append(r.key[:0], f)
		return r.key
	}
	r.key = append(r.key[:0], '[')
	for _, at := range positions {
		r.part = c.Append(r.part[:0], &rec.Fields[at])
		r.key = append(AppendQuoted(r.key, r.part), ',')
	}
	r.key[len(r.key)-1] = ']'
	return r.key
}
