package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"seedpipe/pkg/record"
)

// A batch ends at whichever of these it reaches first.
const (
	batchBytes  = 64 << 10
	batchFields = 2048
)

// A table is a scan. One worker at a time copies some rows out of SQLite, while
// the others give theirs to the sinks.
type table struct {
	db      *DB
	stmt    *sqlite3.Stmt
	name    string
	columns [][]byte

	rows int64 // taken so far
	err  error // what ended the scan
}

func (t *table) Close() error {
	t.stmt.Close() // Its error is the last step's, which Read has returned.
	return t.db.Close()
}

func (t *table) Read(ctx context.Context, sinks ...record.Sink) error {
	t.db.ctx = ctx
	t.db.SetInterrupt(ctx)
	// SQLite then refuses a huge value before it loads it.
	t.db.Limit(sqlite3.LIMIT_LENGTH, int(min(max(t.db.options.MaxRecord, batchBytes), math.MaxInt32)))
	err := record.Spread(ctx, sinks, func(sink record.Sink) record.Worker {
		b := &batch{table: t, sink: sink}
		return record.Worker{Take: b.fill, Work: b.deliver}
	})
	if changed := t.db.Verify(); changed != nil {
		return changed
	}
	return err
}

type batch struct {
	*table
	sink   record.Sink
	first  int64          // the number of the first row
	fields []record.Field // row after row
	arena  []byte
	rec    record.Record
	_      record.Pad
}

// fill holds an error back until the rows before it are delivered.
func (b *batch) fill() error {
	b.first, b.fields, b.arena = b.rows+1, b.fields[:0], b.arena[:0]
	for b.err == nil && len(b.arena) < batchBytes && len(b.fields) < batchFields {
		whole := len(b.fields)
		if b.err = b.copyRow(); b.err == nil {
			b.rows++
		} else if b.err != io.EOF {
			b.fields, b.err = b.fields[:whole], record.Place{File: b.name, Row: b.rows + 1}.Wrap(b.err)
		}
	}
	if len(b.fields) == 0 {
		return b.err
	}
	return nil
}

func (b *batch) copyRow() (err error) {
	defer func() {
		if r := recover(); r != nil { // The library panics when SQLite's memory is used up.
			err = fmt.Errorf("%v; raise --max-record if the row is large", r)
		}
	}()
	if !b.stmt.Step() {
		return b.ending()
	}
	rowStart := len(b.arena)
	for i, name := range b.columns {
		start, kind := len(b.arena), record.Null
		switch b.stmt.ColumnType(i) {
		case sqlite3.TEXT:
			b.arena, kind = append(b.arena, b.stmt.ColumnRawText(i)...), record.Text
		case sqlite3.INTEGER:
			b.arena, kind = strconv.AppendInt(b.arena, b.stmt.ColumnInt64(i), 10), record.Number
		case sqlite3.FLOAT:
			b.arena, kind = record.AppendFloat(b.arena, b.stmt.ColumnFloat(i), 64)
		case sqlite3.BLOB:
			b.arena, kind = b.stmt.ColumnBlob(i, b.arena), record.Blob
		}
		if int64(len(b.arena)-rowStart) > b.db.options.MaxRecord {
			return record.TooLarge(b.db.options.MaxRecord)
		}
		b.fields = append(b.fields, record.Field{Name: name, Kind: kind, Value: b.arena[start:]})
	}
	if b.stmt.Err() != nil {
		return b.ending()
	}
	return nil
}

// ending says why the statement has stopped.
func (t *table) ending() error {
	switch err := t.stmt.Err(); {
	case err == nil:
		return io.EOF
	case errors.Is(err, sqlite3.TOOBIG):
		return record.TooLarge(t.db.options.MaxRecord)
	default:
		return t.db.cause(err)
	}
}

func (b *batch) deliver() error {
	width := len(b.columns)
	for row, fields := b.first, b.fields; len(fields) > 0; row, fields = row+1, fields[width:] {
		b.rec = record.Record{Fields: fields[:width:width], Place: record.Place{File: b.name, Row: row}}
		if err := b.sink(&b.rec); err != nil {
			return err
		}
	}
	return nil
}
