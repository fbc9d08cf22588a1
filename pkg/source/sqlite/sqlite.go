// Package sqlite reads a table or a view of a SQLite file, from one snapshot and
// without changing the file. Values come as stored, whatever type is declared.
package sqlite

import (
	"context"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// Open opens the table or view spec.Part, or the file's only ordinary table.
func Open(ctx context.Context, spec source.Spec) (*source.Source, error) {
	db, err := OpenDB(ctx, spec.Location, spec.Options)
	if err != nil {
		return nil, err
	}
	src, err := db.Table(spec.Part)
	if err != nil {
		db.Close()
	}
	return src, err
}

// Table returns a table or a view as a source, which then owns db. An empty name
// stands for the only ordinary table.
func (db *DB) Table(name string) (src *source.Source, err error) {
	if name == "" {
		if name, err = db.onlyTable(); err != nil {
			return nil, err
		}
	}
	if err := db.admit(name); err != nil {
		return nil, err
	}
	src = &source.Source{Kind: source.SQLite}
	if src.Key, err = db.strings("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", name); err != nil {
		return nil, err
	}
	stmt, _, err := db.Prepare("SELECT * FROM " + sqlite3.QuoteIdentifier(name))
	if err != nil {
		return nil, db.Explain(err)
	}
	t := &table{db: db, stmt: stmt, name: db.Path + "#" + name}
	for i := range stmt.ColumnCount() {
		src.Columns = append(src.Columns, stmt.ColumnName(i))
		t.columns = append(t.columns, []byte(src.Columns[i]))
	}
	src.Reader = t
	return src, nil
}

// admit checks that name exists, and lets it use what its writer's SQLite had.
func (db *DB) admit(name string) error {
	types, err := db.strings("SELECT type FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE", name)
	switch {
	case err != nil:
		return err
	case len(types) == 0:
		return db.choice("there is no table or view " + text.Quote(name))
	case types[0] == "table":
		// A scan compares nothing, so any collation will do. In a view it would matter.
		err = db.AnyCollationNeeded()
	default:
		_, err = db.Config(sqlite3.DBCONFIG_DQS_DML, true)
	}
	if err != nil {
		return db.Explain(err)
	}
	return nil
}

// usersOwn leaves out SQLite's tables, and those behind a full-text or R*Tree index.
const usersOwn = `
	SELECT name FROM sqlite_schema AS t
	WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND NOT EXISTS (
		SELECT 1 FROM sqlite_schema AS v WHERE v.type = 'table' AND v.rootpage = 0
		AND substr(t.name, 1, length(v.name)) = v.name AND substr(t.name, length(v.name) + 1) IN
			('_config', '_content', '_data', '_docsize', '_idx', '_node', '_parent', '_rowid', '_segdir', '_segments', '_stat'))`

func (db *DB) onlyTable() (string, error) {
	names, err := db.strings(usersOwn + " AND rootpage > 0")
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", db.choice("there is no ordinary table")
	case len(names) > 1:
		return "", db.choice("there are several tables")
	}
	return names[0], nil
}

// choice returns an error that says problem, and lists what could be read.
func (db *DB) choice(problem string) error {
	names, err := db.strings(usersOwn + " ORDER BY rootpage = 0, name")
	switch {
	case err != nil:
		return err
	case len(names) == 0:
		return fmt.Errorf("%s: %s; the database is empty", db.Path, problem)
	}
	return fmt.Errorf("%s: %s; choose from %s, as in %s#%s", db.Path, problem, text.List(names), db.Path, names[0])
}
