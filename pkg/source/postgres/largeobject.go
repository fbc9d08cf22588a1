package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/sqldb"
	"seedpipe/pkg/text"
)

// largeObjectTable is the name under which all large objects can be read as a table.
const largeObjectTable = "pg_largeobject"

const largeObjectRows = "SELECT oid::int8 AS id, pg_catalog.lo_get(oid) AS data FROM pg_catalog.pg_largeobject_metadata"

// piecesQuery gives the objects in $1 in pieces, which pass any --max-record. An empty one has a piece too.
// 262144 opens an object for reading, in the transaction's snapshot.
const piecesQuery = `
SELECT o.id::text, start::text, pg_catalog.lo_get(o.id, start, 32768)
FROM pg_catalog.unnest($1::oid[]) o(id),
     pg_catalog.lo_open(o.id, 262144) opened,
     pg_catalog.generate_series(0, pg_catalog.lo_lseek64(opened, 0, 2) + pg_catalog.lo_close(opened), 32768) start`

// largeObjects are those of the database. Any number in any column may refer to one.
type largeObjects struct {
	session *session
	// digests has every object by its oid, with nothing until it has been read.
	digests map[uint32]record.Sum
}

// largeObjectsEntry stands for them all, where the whole database is compared.
func (c *catalog) largeObjectsEntry() source.Entry {
	what := selection{name: c.name + "#" + largeObjectTable, from: sqldb.Subquery(largeObjectRows)}
	unread := func(ctx context.Context) ([]source.Unread, error) {
		defer c.dog.Follow(ctx)()
		if c.conn.IsClosed() {
			return nil, fmt.Errorf("%s: %w", what.name, sqldb.ErrSnapshotLost)
		}
		all, err := c.largeObjects.unread(func(uint32) bool { return true })
		if err != nil {
			return nil, c.explain(what.name, err)
		}
		all.What, all.Name = "table", largeObjectTable
		all.Why = "of large objects" + all.Why
		return []source.Unread{all}, nil
	}
	return source.Entry{
		Name: largeObjectTable, Secondary: "large objects", Open: c.opener(what), Unread: unread,
	}
}

func (l *largeObjects) exist() (bool, error) {
	rows, err := l.session.textRows("SELECT 1 FROM pg_catalog.pg_largeobject_metadata LIMIT 1")
	return len(rows) > 0, err
}

func (l *largeObjects) list() error {
	if l.digests != nil {
		return nil
	}
	digests := map[uint32]record.Sum{}
	result := l.session.start("SELECT oid FROM pg_catalog.pg_largeobject_metadata", nil)
	for result.NextRow() {
		digests[parseOID(result.Values()[0])] = record.Sum{}
	}
	_, err := result.Close()
	if err == nil {
		l.digests = digests
	}
	return err
}

func parseOID(digits []byte) uint32 {
	oid, _ := strconv.ParseUint(string(digits), 10, 32) // The server has written it.
	return uint32(oid)
}

// unread returns the digest of some objects, or that it is unknown.
func (l *largeObjects) unread(counts func(oid uint32) bool) (source.Unread, error) {
	s := l.session
	if s.conn.TxStatus() == failedTransaction {
		if err := s.exec("ROLLBACK TO listed"); err != nil {
			return source.Unread{}, err
		}
	}
	if err := l.list(); err != nil || s.spec.OnlyNamesUnread {
		return source.Unread{}, err
	}
	oids := slices.DeleteFunc(slices.Sorted(maps.Keys(l.digests)), func(oid uint32) bool { return !counts(oid) })
	const batchSize = 1000
	var sum record.Sum
	for batch := range slices.Chunk(oids, batchSize) {
		err := l.read(batch)
		refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
		if isRefusal && refusal.Code == insufficientPrivilege {
			return source.Unread{IsUnknown: true, Why: ", which this user may not read"}, s.exec("ROLLBACK TO listed")
		}
		if err != nil {
			return source.Unread{}, err
		}
		for _, oid := range batch {
			sum.Add(l.digests[oid])
		}
	}
	return source.Unread{Digest: sum}, nil
}

// read fills in the digests that are still missing.
func (l *largeObjects) read(oids []uint32) error {
	var missing []string
	for _, oid := range oids {
		if l.digests[oid].IsNothing() {
			missing = append(missing, fmt.Sprint(oid))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	found := map[uint32]record.Sum{}
	result := l.session.start(piecesQuery, []int16{0, 0, 1}, arrayOf(missing))
	for result.NextRow() {
		oid, start, piece := result.Values()[0], result.Values()[1], result.Values()[2]
		found[parseOID(oid)] = found[parseOID(oid)].Plus(record.Hash(piece).Named(string(oid) + " " + string(start)))
	}
	_, err := result.Close()
	if err == nil {
		maps.Copy(l.digests, found)
	}
	return err
}

// references has, by a column's index, the large objects to which its values refer.
type references map[int]map[uint32]bool

// watchReferences prepares to note them, if a compared column holds oids.
func (sc *scan) watchReferences() error {
	sc.references = references{}
	for i, c := range sc.columns {
		if c.base == "oid" && !slices.Contains(sc.request.Omitted, c.name) {
			sc.references[i] = map[uint32]bool{}
		}
	}
	if len(sc.references) == 0 {
		return nil
	}
	return sc.session.largeObjects.list()
}

// note takes a row, in which an array of oids is JSON.
func (r references) note(row [][]byte, existing map[uint32]record.Sum) {
	isNoDigit := func(c rune) bool { return c < '0' || c > '9' }
	for column, oids := range r {
		for digits := range bytes.FieldsFuncSeq(row[column], isNoDigit) {
			_, exists := existing[parseOID(digits)]
			if exists {
				oids[parseOID(digits)] = true
			}
		}
	}
}

// addLargeObjects makes those that the rows have referred to unread data.
func (sc *scan) addLargeObjects() error {
	for i, c := range sc.columns {
		oids := sc.references[i]
		if len(oids) == 0 {
			continue
		}
		piece, err := sc.session.largeObjects.unread(func(oid uint32) bool { return oids[oid] })
		if err != nil {
			return err
		}
		piece.Where, piece.What, piece.Name, piece.Field = sc.name, "large objects of the column", c.name, c.name
		piece.Remedy = "--ignore " + text.ShellWord(c.name) + ", or a query with lo_get"
		sc.outcome.Unread = append(sc.outcome.Unread, piece)
	}
	return nil
}
