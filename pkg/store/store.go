// Package store keeps seed records in a SQLite file, with their history, a
// search index and the proposals that wait for a person.
//
// [Open] gives a snapshot to read and search. [Ingest], [Propose] and [Decide]
// each change a store in one transaction, completely or not at all. An error
// for which seed.IsRefusal holds says no to the records; any other is a failure.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seedpipe/pkg/safefile"
	"seedpipe/pkg/search"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sqlite"
	"seedpipe/pkg/stream"
)

// A Store is one snapshot of a store, for one goroutine at a time. Close it
// soon: it never sees a later ingest, and may keep one waiting.
type Store struct {
	conn
	// path is absolute, since a server's user cannot tell where it was started.
	path string
	// legacy says that this is the predecessor's file, which has fewer tables.
	legacy bool
	// indexed says that the index and the digests can be trusted.
	indexed bool
	// verify confirms, after a read, that it came from one snapshot.
	verify func() error
}

var (
	errNoStore = errors.New("there is no store")
	errForeign = errors.New("is not a seed store")
)

// Open opens the store at path, ours or the predecessor's, without changing or
// creating it. Of options it heeds Timeout and MaxRecord.
func Open(ctx context.Context, path string, options source.Options) (*Store, error) {
	path, err := locate(path)
	if err != nil {
		return nil, err
	}
	db, err := sqlite.OpenDB(ctx, path, options)
	if err != nil {
		return nil, err
	}
	s := snapshot(db)
	if err := s.identify(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func snapshot(db *sqlite.DB) *Store {
	return &Store{conn: conn{db: db.Conn, explain: db.Explain}, path: db.Path, verify: db.Verify}
}

// locate makes path absolute, and checks that it could be a store.
func locate(path string) (string, error) {
	if source.Scheme(path) != "" {
		return "", fmt.Errorf("%s %w; a store is a local file that seedingest makes", source.Redact(path), errForeign)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return path, missing(path)
	case err == nil && !info.Mode().IsRegular():
		return path, fmt.Errorf("%s %w: it is not a plain file", path, errForeign)
	case err == nil && info.Size() == 0 || stream.IsSQLite(path):
		return path, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return path, fmt.Errorf("%s: %w", path, safefile.Cause(err))
	}
	f.Close()
	return path, fmt.Errorf("%s %w: it is not a SQLite file; to make a store of it, run: seeddump %s | seedingest NEW.db", path, errForeign, filepath.Base(path))
}

func missing(path string) error {
	return fmt.Errorf("%w at %s; check the path, or make one with: seeddump SOURCE | seedingest %s", errNoStore, path, filepath.Base(path))
}

// identify finds out which kind of store this is, or fails.
func (s *Store) identify() error {
	application, err1 := s.number("PRAGMA application_id")
	version, err2 := s.number("PRAGMA user_version")
	tables, err3 := s.strings("SELECT name FROM sqlite_schema")
	switch err := errors.Join(err1, err2, err3); {
	case err != nil:
		return err
	case application == applicationID && version > formatVersion:
		return fmt.Errorf("%s: the store has format version %d, and this program knows only up to %d; upgrade seedpipe", s.path, version, formatVersion)
	case application == applicationID && version == formatVersion:
		made, err := s.strings("SELECT value FROM store_meta WHERE name = 'index_version'")
		s.indexed = slices.Equal(made, []string{search.TokenVersion})
		return err
	case application != 0 || version != 0:
	case len(tables) == 0:
		return missing(s.path)
	case slices.Contains(tables, "store_meta") && slices.Contains(tables, "theory_history"):
		return fmt.Errorf("%s: the store has lost its stamp, as it does in a SQL dump; restore it with: sqlite3 %s '%s'", s.path, filepath.Base(s.path), stamp)
	default:
		columns, err := s.strings(legacyColumnsQuery)
		if s.legacy = strings.Join(columns, " ") == legacyColumns; s.legacy || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s %w: it is some other SQLite database, which is left as it is", s.path, errForeign)
}

// table returns the records as a table with all of today's columns.
func (s *Store) table() string {
	if s.legacy {
		return legacyTable
	}
	return "theories"
}

func (s *Store) count() (int64, error) { return s.number("SELECT count(*) FROM theories") }

// Close releases the snapshot.
func (s *Store) Close() error { return s.close() }
