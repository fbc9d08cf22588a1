package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"seedpipe/pkg/safefile"
	"seedpipe/pkg/source/sqlite"
)

// errBusy asks for another attempt.
var errBusy = errors.New("the store is busy")

const (
	// One attempt waits only briefly, since it keeps new readers out meanwhile.
	attemptWait = 200 * time.Millisecond
	// settleWait is how long a finished writer waits for readers to leave.
	settleWait = 1500 * time.Millisecond
)

// connect opens file, which exists, for writing. Messages call it path.
func (t Target) connect(ctx context.Context, file, path string) (*Store, error) {
	memory := min(256<<20+8*max(t.MaxRecord, 64<<20), math.MaxInt32)
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, memory), sqlite.URI(file, "mode=rw"))
	if err != nil {
		return nil, explainWrite(ctx, path, err)
	}
	s := t.wrap(ctx, db, path)
	_, err = db.Config(sqlite3.DBCONFIG_ENABLE_TRIGGER, false)
	if err = errors.Join(err, db.BusyTimeout(attemptWait), fts5.Register(db)); err == nil {
		err = db.Exec("PRAGMA foreign_keys = OFF; PRAGMA synchronous = FULL; PRAGMA cache_size = -49152")
	}
	if err != nil {
		s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (t Target) wrap(ctx context.Context, db *sqlite3.Conn, path string) *Store {
	db.SetInterrupt(ctx)
	explain := func(err error) error { return explainWrite(ctx, path, err) }
	return &Store{conn: conn{db: db, explain: explain}, path: path, verify: func() error { return nil }}
}

func explainWrite(ctx context.Context, path string, err error) error {
	cause := strings.TrimPrefix(safefile.Cause(err).Error(), "sqlite3: ")
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, sqlite3.BUSY), errors.Is(err, sqlite3.PROTOCOL), errors.Is(err, context.DeadlineExceeded):
		return errBusy
	case errors.Is(err, sqlite3.FULL), errors.Is(err, syscall.ENOSPC):
		cause = "the disk is full"
	case errors.Is(err, sqlite3.READONLY), errors.Is(err, fs.ErrPermission):
		cause = "permission denied; both the file and its folder must be writable"
	case errors.Is(err, fs.ErrNotExist):
		cause = "its folder does not exist"
	case errors.Is(err, sqlite3.CORRUPT):
		cause = "the file is damaged; seedingest --check says more"
	}
	return fmt.Errorf("cannot write %s: %s; nothing was changed", path, cause)
}

// update runs a job on a store that exists. The transaction goes to a
// write-ahead log, so that readers go on, and a crash leaves nothing to undo.
func (t Target) update(ctx context.Context, path string, work job) error {
	s, err := t.connect(ctx, path, path)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.lock(); err != nil {
		if !errors.Is(err, errBusy) {
			s.settle(0)
		}
		return err
	}
	err = t.commit(s, work)
	if whole := s.settle(settleWait); !whole && err == nil {
		t.warn(fmt.Sprintf("%s: the change is safe, but part of it is still in %s-wal, because a reader holds the store open or the disk is full; "+
			"copy both files or neither until the next seedingest", path, filepath.Base(path)))
	}
	return err
}

// lock turns the log on and begins a transaction. The switch rewrites the file's
// header. By way of mode MEMORY it does so without a journal, which after a
// crash would stop every reader that cannot write.
func (s *Store) lock() error {
	mode, err := s.strings("PRAGMA journal_mode")
	if err == nil && !slices.Contains(mode, "wal") {
		err = s.script("PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL")
	}
	if err == nil {
		err = s.script("BEGIN IMMEDIATE")
	}
	if err == nil {
		mode, err = s.strings("SELECT * FROM pragma_journal_mode")
	}
	if err == nil && !slices.Contains(mode, "wal") { // Another writer has just turned it off.
		return errBusy
	}
	return err
}

// settle undoes what is not committed, and makes the store one file again if
// readers let it within wait. It reports whether that file holds every commit.
func (s *Store) settle(wait time.Duration) (whole bool) {
	s.db.SetInterrupt(context.Background())
	s.release()
	if !s.db.GetAutocommit() && s.db.Exec("ROLLBACK") != nil {
		return false
	}
	for deadline := time.Now().Add(wait); ; time.Sleep(5 * time.Millisecond) {
		// The switch would do this too, but with readers locked out.
		logged, moved, err := s.db.WALCheckpoint("main", sqlite3.CHECKPOINT_PASSIVE)
		whole = whole || err == nil && logged == moved
		if err = s.db.Exec("PRAGMA journal_mode = MEMORY"); !errors.Is(err, sqlite3.BUSY) || time.Now().After(deadline) {
			return whole || err == nil
		}
	}
}

// create builds a new store under another name, and gives it its own once it is
// whole. It yields to a store that has appeared meanwhile.
func (t Target) create(ctx context.Context, path string, work job) error {
	file, err := safefile.Resolve(path)
	if err == nil {
		_, err = os.Stat(filepath.Dir(file))
	}
	if err != nil {
		return explainWrite(ctx, path, err)
	}
	attempt, cancel := context.WithTimeout(ctx, attemptWait)
	defer cancel()
	unlock, err := safefile.LockFolders(attempt, []string{file})
	if err != nil {
		return explainWrite(ctx, path, err)
	}
	defer unlock()
	if _, err := os.Lstat(file); err == nil {
		return errBusy
	}
	draft := filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".seedpipe-draft")
	// A killed run leaves its draft, and SQLite would apply the log of a deleted
	// store to the new one.
	for _, leftover := range []string{draft, file + "-wal", file + "-shm", file + "-journal"} {
		if err := os.Remove(leftover); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return explainWrite(ctx, path, err)
		}
	}
	if err := os.WriteFile(draft, nil, 0o666); err != nil {
		return explainWrite(ctx, path, err)
	}
	defer os.Remove(draft)
	if err := t.build(ctx, draft, path, work); err != nil {
		return err
	}
	if err := safefile.Rename(draft, file); err != nil {
		return explainWrite(ctx, path, err)
	}
	return nil
}

func (t Target) build(ctx context.Context, draft, path string, work job) error {
	s, err := t.connect(ctx, draft, path)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.script("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE"); err != nil {
		return err
	}
	return t.commit(s, work)
}
