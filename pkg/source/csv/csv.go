// Package csv reads CSV and TSV as people and spreadsheets save them.
package csv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// New finds the delimiter and the header of in, which the source then owns.
func New(in *stream.Reader, options source.Options) (*source.Source, error) {
	t := &table{in: in, maxSize: options.MaxRecord, chunks: record.NewChunker(in, in.Name, options.MaxRecord)}
	l, err := t.findLayout(options)
	if err != nil {
		return nil, err
	}
	t.dialect = l.dialect
	src := &source.Source{Reader: t, Kind: source.CSV, Untyped: true}
	if l.header == nil {
		return src, nil
	}
	t.columns = l.header.columns()
	if src.Columns, err = names(t.columns); err != nil {
		return nil, t.at(l.header.line).Wrap(err)
	}
	if l.skipped > 0 {
		src.Notes = []string{fmt.Sprintf("%s: skipped %s above the header; --header-row N names another line",
			t.at(l.header.line), text.Count(l.skipped, "row"))}
	}
	return src, nil
}

type table struct {
	dialect
	in      *stream.Reader
	maxSize int64
	chunks  *record.Chunker
	columns []column
}

// findLayout consumes the input up to the end of the header.
func (t *table) findLayout(options source.Options) (l layout, err error) {
	delimiters := []byte(",;\t|")
	if options.Delimiter != 0 {
		delimiters = []byte{options.Delimiter}
	} else if stream.Ext(t.in.Name) == ".tsv" {
		delimiters = []byte("\t,;|")
	}
	var top record.Chunk
	err = t.chunks.Next(&top, func(sample []byte, whole bool) (int, int64) {
		if l = guess(sample, whole, delimiters, int64(options.HeaderRow)); l.header != nil {
			return l.header.end, l.header.next - 1
		}
		if l.err != nil || whole {
			return len(sample), 0
		}
		return 0, 0
	})
	switch valid := stream.ValidPrefix(top.Data); {
	case err != nil && err != io.EOF:
		return l, err
	case valid < len(top.Data):
		return l, t.at(1 + l.countLines(top.Data[:valid])).Wrap(stream.ErrEncoding)
	case l.err != nil:
		return l, t.at(l.errLine).Wrap(l.err)
	case options.HeaderRow > 0 && len(top.Data) > 0 && (l.header == nil || l.header.line != int64(options.HeaderRow)):
		return l, t.at(int64(options.HeaderRow)).Wrap(errors.New("--header-row names this line, but there is no row on it"))
	}
	return l, nil
}

// names lists the named columns, and refuses a name that stands twice.
func names(columns []column) ([]string, error) {
	if len(columns) > record.MaxNames && slices.ContainsFunc(columns[record.MaxNames:], func(c column) bool { return !c.unnamed }) {
		return nil, record.ErrTooManyNames
	}
	var named []string
	seen := map[string]int{}
	for i, c := range columns {
		if bytes.ContainsFunc(c.name, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }) {
			return nil, errors.New("the header holds control characters; the file is damaged or is not CSV, or it needs --encoding or --delimiter")
		}
		if first, ok := seen[string(c.name)]; ok {
			return nil, fmt.Errorf("columns %d and %d are both called %s; rename one, or name the header's line with --header-row",
				first+1, i+1, text.Quote(string(c.name)))
		}
		if seen[string(c.name)] = i; !c.unnamed {
			named = append(named, string(c.name))
		}
	}
	return named, nil
}

func (t *table) at(line int64) record.Place { return record.Place{File: t.in.Name, Line: line} }

func (t *table) Close() error { return t.in.Close() }

func (t *table) Read(ctx context.Context, sinks ...record.Sink) error {
	return record.Spread(ctx, sinks, func(sink record.Sink) record.Worker {
		w := &worker{table: t, sink: sink, rows: rows{dialect: t.dialect}}
		return record.Worker{Take: func() error { return t.chunks.Next(&w.chunk, t.cut) }, Work: w.parse}
	})
}

func (t *table) cut(data []byte, whole bool) (size int, lines int64) {
	if size = len(data); !whole {
		size = t.wholeRows(data)
	}
	return size, t.countLines(data[:size])
}

type worker struct {
	*table
	sink  record.Sink
	chunk record.Chunk
	rows  rows
	rec   record.Record
	_     record.Pad
}

func (w *worker) parse() error {
	data := w.chunk.Data
	if valid := stream.ValidPrefix(data); valid < len(data) {
		return w.at(w.chunk.Line + w.countLines(data[:valid])).Wrap(stream.ErrEncoding)
	}
	for w.rows.data, w.rows.line = data, w.chunk.Line; len(w.rows.data) > 0; {
		w.rec.Place = w.at(w.rows.line)
		if err := w.next(); err != nil {
			return w.rec.Place.Wrap(err)
		}
		if len(w.rec.Fields) > 0 {
			if err := w.sink(&w.rec); errors.Is(err, record.ErrNoKey) {
				return fmt.Errorf("%w, or name the header's line with --header-row", err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// next reads a row into w.rec, which gets no fields from an empty one.
func (w *worker) next() error {
	before := len(w.rows.data)
	if err := w.rows.next(); err != nil {
		return err
	}
	if int64(before-len(w.rows.data)) > w.maxSize {
		return record.TooLarge(w.maxSize)
	}
	cells := w.rows.cells
	if w.rec.Fields = w.rec.Fields[:0]; !slices.ContainsFunc(cells, func(cell []byte) bool { return !isBlank(cell) }) {
		return nil
	}
	for i, cell := range cells {
		switch {
		case i < len(w.columns) && (len(cell) > 0 || !w.columns[i].unnamed):
			w.rec.Fields = append(w.rec.Fields, record.Field{Name: w.columns[i].name, Kind: record.Text, Value: cell})
		case len(cell) > 0:
			return fmt.Errorf("the row has %d cells and the header %d; quote a cell that holds %q, or pass --delimiter or --header-row",
				len(cells), len(w.columns), w.delimiter)
		}
	}
	return nil
}
