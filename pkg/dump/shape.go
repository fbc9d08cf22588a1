package dump

import (
	"maps"
	"slices"

	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/source"
	"seedpipe/pkg/store"
)

// A shaper returns the fields to write for a record, and its id. Both are lent.
// A raw record may have no id.
type shaper func(*record.Record) (fields seed.Fields, id []byte, err error)

// adapts reports whether the user asked for other names, values or keys.
func (d *Dump) adapts() bool { return len(d.Naming.Key)+len(d.Naming.Rename)+len(d.Set) > 0 }

func (d *Dump) newShaper(src *source.Source) shaper {
	// The adapter renames, so the naming after it has only the key to find.
	naming := record.Naming{Key: d.Naming.Key, Exact: d.Naming.Exact}
	if len(naming.Key) == 0 {
		for _, name := range src.Key {
			naming.Key = append(naming.Key, d.Naming.Renamed(name))
		}
	}
	var shape shaper
	switch {
	case d.Raw:
		shape = raw(naming, len(d.Naming.Key) > 0 || d.Duplicates != "")
	case store.IsSource(src) && !d.adapts():
		return stored
	default:
		shape = mapped(seed.NewMapper(naming, &source.Source{Untyped: src.Untyped}))
	}
	if len(d.Naming.Rename)+len(d.Set) == 0 {
		return shape
	}
	a := newAdapter(d.Naming, d.Set)
	return func(rec *record.Record) (seed.Fields, []byte, error) {
		if err := a.adapt(rec); err != nil {
			return nil, nil, err
		}
		return shape(rec)
	}
}

// stored passes a store's record on as it is. The mapping would find a step in
// the body of one that was ingested without.
func stored(rec *record.Record) (seed.Fields, []byte, error) {
	return rec.Fields, rec.Fields[seed.ID].Value, nil
}

func mapped(m *seed.Mapper) shaper {
	return func(rec *record.Record) (seed.Fields, []byte, error) {
		rec, err := m.Map(rec)
		if err != nil {
			return nil, nil, err
		}
		return stored(rec)
	}
}

func raw(naming record.Naming, needKey bool) shaper {
	resolver := record.NewResolver(naming)
	var canonical record.Canonical
	return func(rec *record.Record) (seed.Fields, []byte, error) {
		switch _, err := resolver.Resolve(rec); {
		case err == nil:
			return rec.Fields, resolver.Key(rec, &canonical), nil
		case needKey:
			return nil, nil, err
		}
		return rec.Fields, nil, nil
	}
}

// An adapter applies --rename, and then --set.
type adapter struct {
	resolver *record.Resolver
	names    map[*record.Column][]byte
	set      []record.Field
	setNames []string // folded
}

func newAdapter(naming record.Naming, set map[string]string) *adapter {
	a := &adapter{resolver: record.NewResolver(naming), names: map[*record.Column][]byte{}}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		a.set = append(a.set, record.Field{Name: []byte(name), Kind: record.Text, Value: []byte(set[name])})
		a.setNames = append(a.setNames, naming.Fold(name))
	}
	return a
}

func (a *adapter) adapt(rec *record.Record) error {
	columns, err := a.resolver.Columns(rec)
	if err != nil {
		return err
	}
	for i, c := range columns {
		if a.names[c] == nil {
			a.names[c] = []byte(c.Spelling)
		}
		rec.Fields[i].Name = a.names[c]
	}
	for i, f := range a.set {
		if at := slices.IndexFunc(columns, func(c *record.Column) bool { return c.Name == a.setNames[i] }); at >= 0 {
			rec.Fields[at] = f
		} else {
			rec.Fields = append(rec.Fields, f)
		}
	}
	return nil
}
