package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"

	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sqlite"
	"seedpipe/pkg/text"
)

// OpenSource opens a SQLite file as a source. A store gives its records whole,
// also under the part "theories". Any other file or part is read as a table.
func OpenSource(ctx context.Context, spec source.Spec) (*source.Source, error) {
	named := strings.EqualFold(spec.Part, "theories")
	if spec.Part != "" && !named {
		return sqlite.Open(ctx, spec)
	}
	db, err := sqlite.OpenDB(ctx, spec.Location, spec.Options)
	if err != nil {
		if path, cause := locate(spec.Location); errors.Is(cause, errNoStore) {
			err = record.Place{File: path}.Wrap(syscall.ENOENT)
		}
		return nil, err
	}
	s := snapshot(db)
	var src *source.Source
	switch err = s.identify(); {
	case err == nil:
		src, err = s.source(spec.AsIngested)
	case errors.Is(err, errForeign) || errors.Is(err, errNoStore):
		s.release()
		// The predecessor's registries name tables with only some of its columns.
		if src, err = db.Table(spec.Part); err == nil && named && hasBodies(src) {
			src.Store = source.LegacyStore
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return src, nil
}

func hasBodies(src *source.Source) bool {
	keyed := len(src.Key) == 0 || slices.Equal(src.Key, []string{"id"})
	return keyed && slices.Contains(src.Columns, "id") && slices.Contains(src.Columns, "body")
}

// IsSource reports whether src is a store, whose records are laid out as
// seed.Fields and need no mapping.
func IsSource(src *source.Source) bool {
	_, ok := src.Reader.(*reader)
	return ok
}

func (s *Store) source(asIngested bool) (*source.Source, error) {
	marks, err := s.marks()
	if err != nil {
		return nil, err
	}
	src := &source.Source{Kind: source.SQLite, Key: []string{"id"}, Store: source.SeedStore, Approved: len(marks)}
	if s.legacy {
		src.Store = source.LegacyStore
	}
	if !asIngested {
		marks = nil
	}
	src.Reader = &reader{Store: s, undo: marks}
	added, err := s.strings("SELECT name FROM pragma_table_info('theories') WHERE cid > (SELECT cid FROM pragma_table_info('theories') WHERE name = 'doc')")
	if len(added) > 0 {
		src.Notes = []string{s.path + ": columns that another program has added are not read: " + text.List(added)}
	}
	return src, err
}

type reader struct {
	*Store
	// undo holds the approved changes that are to be left out.
	undo map[string]mark
}

func (s *reader) Read(ctx context.Context, sinks ...record.Sink) error {
	s.db.SetInterrupt(ctx)
	order := "ORDER BY id"
	if len(sinks) > 1 { // No order is promised, and the file's own is the fastest.
		order = ""
	}
	var (
		r   row
		rec record.Record
		n   int64
	)
	err := s.rows(&r, order, func() error {
		n++
		rec = record.Record{Fields: r.Fields, Place: record.Place{File: s.path, Row: n}}
		if m, marked := s.undo[string(r.Fields[seed.ID].Value)]; marked {
			if m.ingested == nil {
				return nil
			}
			f := new(comparer).patch(m.ingested, m.approved, r.Fields) // Another program's edits stay in view.
			for _, at := range [...]int{seed.CreatedAt, seed.UpdatedAt} {
				if f[at].Kind == record.Null {
					f[at] = r.Fields[at]
				}
			}
			rec.Fields = f
		}
		return sinks[0](&rec)
	})
	return cmp.Or(context.Cause(ctx), s.verify(), err)
}
