// Package jsondoc streams the records of an array in one JSON document.
package jsondoc

import (
	"cmp"
	"context"
	"io"
	"iter"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
)

// New reads the array at spec.Part from in, which the source then owns.
func New(in *stream.Reader, spec source.Spec) *source.Source {
	src := &source.Source{Kind: source.JSON}
	src.Reader = &document{in, spec, src}
	return src
}

type document struct {
	in   *stream.Reader
	spec source.Spec
	src  *source.Source
}

func (d *document) Close() error { return d.in.Close() }

func (d *document) Read(ctx context.Context, sinks ...record.Sink) error {
	w := newWalker(d.in, d.in.Name, d.spec.MaxRecord)
	next, stop := iter.Pull(w.items(d.spec.Part))
	defer stop()
	err := record.Spread(ctx, sinks, func(sink record.Sink) record.Worker {
		b := &batch{sink: sink}
		return record.Worker{Take: func() error { return b.fill(next) }, Work: b.parse}
	})
	if err != nil && len(w.arrays) > 0 {
		// The array was our guess. If there is another, that is the fault to report.
		for _, more := next(); more && ctx.Err() == nil; {
			_, more = next()
		}
		if len(w.arrays) > 1 {
			return w.err
		}
	}
	if w.note != "" {
		d.src.Notes = append(d.src.Notes, w.note)
	}
	return cmp.Or(err, w.err)
}

// A batch is a worker's copy of some items.
type batch struct {
	sink   record.Sink
	parser jsonl.Parser
	rec    record.Record
	arena  []byte
	items  []item
	_      record.Pad
}

func (b *batch) fill(next func() (item, bool)) error {
	b.arena, b.items = b.arena[:0], b.items[:0]
	for len(b.arena) < readSize {
		it, ok := next()
		if !ok {
			break
		}
		start := len(b.arena)
		b.arena = append(b.arena, it.json...)
		b.items = append(b.items, item{b.arena[start:], it.place})
	}
	if len(b.items) == 0 {
		return io.EOF
	}
	return nil
}

func (b *batch) parse() error {
	for _, it := range b.items {
		if err := b.parser.Record(it.json, &b.rec); err != nil {
			return jsonl.Locate(err, it.json, it.place)
		}
		b.rec.Place = it.place
		if err := b.sink(&b.rec); err != nil {
			return err
		}
	}
	return nil
}
