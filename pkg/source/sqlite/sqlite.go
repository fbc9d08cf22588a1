// Package sqlite reads the tables and views of a SQLite file, from one snapshot and
// without changing the file. Values come as stored, whatever type is declared.
package sqlite

import (
	"context"
	"errors"
	"fmt"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sqldb"
	"seedpipe/pkg/stream"
)

// Kind is the kind sqlite.
var Kind = &source.Kind{
	Name: "sqlite",
	Nature: source.Nature{
		Typing: source.CellTypes, Lacks: record.KindsOf(record.Bool), Family: "sqlite", FixesColumns: true,
		Container: source.InDatabase,
	},
	Address:    source.Path,
	HasParts:   true,
	Config:     source.OptionsOf[sqldb.Config](),
	Extensions: []string{".db", ".sqlite", ".sqlite3"},
	Signature:  "SQLite format 3\x00",
	Companions: []string{"-wal", "-journal"},
	Open:       open,
}

func open(ctx context.Context, target source.Target) (*source.Source, error) {
	query, err := sqldb.QueryOf(target.Spec)
	if err != nil {
		return nil, err
	}
	db, err := OpenDB(ctx, target.Location, target.Options)
	if err != nil {
		return nil, err
	}
	if query != "" {
		result := source.Entry{Open: func(context.Context) (source.Table, error) { return db.openQuery(query) }}
		return (&source.Source{Tables: []source.Entry{result}}).OnClose(db.Close), nil
	}
	src, err := db.Source()
	if err != nil {
		db.Close()
		return nil, err
	}
	return src.OnClose(db.Close), nil
}

// Source lists the tables and views. db stays the caller's to close.
func (db *DB) Source() (*source.Source, error) {
	relations, err := db.relations()
	if err != nil {
		return nil, err
	}
	src := new(source.Source)
	var ordinaries []source.Entry
	for _, r := range relations {
		entry := db.entry(r)
		src.Tables = append(src.Tables, entry)
		if r.role == ordinary {
			ordinaries = append(ordinaries, entry)
		}
	}
	if len(ordinaries) == 1 { // A full-text table beside it is most likely its index.
		src.Guess = func() (source.Entry, error) { return ordinaries[0], nil }
	}
	return src, nil
}

func (db *DB) entry(r relation) source.Entry {
	entry := source.Entry{Name: r.name, Secondary: secondaryRoles[r.role]}
	entry.Unlisted = r.role == internal || r.role == textIndex
	entry.Open = func(ctx context.Context) (source.Table, error) {
		// After some errors, such as one of the disk, SQLite ends the transaction by itself.
		if db.broken || db.GetAutocommit() {
			return source.Table{}, fmt.Errorf("%s#%s: %w", db.Path, r.name, sqldb.ErrSnapshotLost)
		}
		db.follow(ctx)
		s, err := db.scanRelation(r)
		if err != nil {
			return source.Table{}, err
		}
		table := source.Table{Schema: s.schema, Reader: s, Describe: s.describe}
		if r.role == ordinary { // Only there does a column's affinity hold for all its values.
			s.table, table.Narrow = r.name, s.narrow
		}
		return table, nil
	}
	if entry.Secondary == "" || r.role == contentless {
		entry.Unread = func(ctx context.Context) ([]source.Unread, error) { return db.unread(ctx, r) }
	}
	return entry
}

func (db *DB) unread(ctx context.Context, r relation) ([]source.Unread, error) {
	piece := source.Unread{What: "table", Name: r.name}
	for _, stored := range r.stored() {
		digest, err := db.digest(ctx, stored, foldASCII(r.name))
		if err != nil {
			return nil, err
		}
		piece.Digest.Add(digest)
	}
	if r.role == contentless { // No export could hold it.
		piece.Within = source.InDatabase
	} else {
		piece = piece.AsSaved()
	}
	return []source.Unread{piece}, nil
}

// digest stands for the rows of r under a name.
func (db *DB) digest(ctx context.Context, r relation, name string) (sum record.Sum, err error) {
	rows, err := db.scanRelation(r)
	if err != nil {
		return sum, err
	}
	defer rows.Close()
	var row []byte
	_, err = rows.Read(ctx, func(rec *record.Record) error {
		row = row[:0]
		for _, field := range rec.Fields {
			row = stream.AppendSized(append(row, byte(field.Kind)), field.Value)
		}
		sum.Add(record.Hash(row).Named(name))
		return nil
	})
	return sum, err
}

func (db *DB) openQuery(query string) (source.Table, error) {
	s := db.newScan(db.Path + ": query")
	// sqldb.Query has checked the first word. That matters, because
	// a PRAGMA acts as soon as it is prepared, and ATTACH counts as reading.
	rest, err := s.prepare(query)
	switch {
	case err != nil:
		return source.Table{}, err
	case sqldb.Skip(rest, ";") != "":
		err = errors.New("it must be one statement")
	case !s.stmt.ReadOnly():
		err = errors.New("it would write, and a source is only read")
	default:
		err = sqldb.CheckColumns(s.schema.Columns)
	}
	if err != nil {
		s.Close()
		return source.Table{}, fmt.Errorf("%s: %w", s.name, err)
	}
	return source.Table{Schema: s.schema, Reader: s, Describe: s.describe}, nil
}
