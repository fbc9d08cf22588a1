// Package dump writes a source's records as lines, and inspects them on the way.
package dump

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/source"
	"seedpipe/pkg/store"
	"seedpipe/pkg/text"
)

// A Dump is one run.
type Dump struct {
	Naming record.Naming
	// Set gives each record these fields, as text.
	Set map[string]string
	// Raw skips the mapping to seed records, and so the Filter.
	Raw    bool
	Filter seed.Filter
	// Duplicates, unless zero, lets only one record with each id through.
	Duplicates seed.Duplicates
	// Found receives each finding, with its place and its id.
	Found func(error)

	read     atomic.Int64
	summary  Summary
	problems seed.Problems
}

// A Summary counts the records written, and the findings.
type Summary struct {
	Records int64
	// repaired counts fields with a lone surrogate, and replaced those that held
	// U+FFFD already.
	repaired, replaced int64
	// repeated counts the records whose id an earlier one had.
	repeated int64
}

// Clean reports whether there were no findings.
func (s Summary) Clean() bool { return s == Summary{Records: s.Records} }

func (s Summary) String() string {
	line := text.Count(s.Records, "record")
	if s.repaired > 0 {
		line += ", " + text.Count(s.repaired, "field") + " repaired"
	}
	if s.replaced > 0 {
		line += ", " + text.Count(s.replaced, "field") + " with U+FFFD"
	}
	if s.repeated > 0 {
		line += ", " + text.Count(s.repeated, "repeated id")
	}
	return line
}

// Progress says how far Run is. It may be called from another goroutine.
func (d *Dump) Progress() string { return text.Count(d.read.Load(), "record") + " read" }

// Run writes each record of src to out. After one that makes no seed record it
// writes no more, and reads on to refuse the others like it together.
func (d *Dump) Run(ctx context.Context, src *source.Source, out io.Writer) (Summary, error) {
	w, err := newWriter(out, d.Duplicates, store.IsSource(src) && !d.adapts())
	if err != nil {
		return d.summary, err
	}
	defer w.close()
	shape := d.newShaper(src)
	var line []byte
	err = src.Read(ctx, func(rec *record.Record) error {
		d.read.Add(1)
		fields, id, err := shape(rec)
		if _, refused := errors.AsType[*seed.Error](err); refused {
			d.problems.Add(err)
			return nil
		}
		if err != nil || d.problems.Err() != nil || !d.Raw && !d.Filter.Admits(fields) {
			return err
		}
		if d.inspect(rec.Place, id, fields); d.Raw {
			line = (&record.Record{Fields: fields}).AppendJSON(line[:0])
		} else {
			line = fields.AppendJSON(line[:0])
		}
		line = append(line, '\n')
		earlier, err := w.write(line, id, rec.Place)
		if earlier != nil {
			d.summary.repeated++
			d.found(rec.Place, id, fmt.Errorf("the id is repeated, after %s; %s", earlier, outcomes[d.Duplicates]))
		}
		return err
	})
	if err == nil {
		err = d.problems.Err()
	}
	if err == nil {
		err = w.flush()
	}
	d.summary.Records = w.written
	return d.summary, err
}

var outcomes = map[seed.Duplicates]string{
	"":             "both are dumped, unless you choose with --duplicates first or --duplicates last",
	seed.KeepFirst: "the first is kept",
	seed.KeepLast:  "the last is kept",
}

func (d *Dump) inspect(place record.Place, id []byte, fields []record.Field) {
	replacement := []byte("\ufffd")
	for i := range fields {
		switch f := &fields[i]; {
		case f.Repaired:
			d.summary.repaired++
			d.found(place, id, fmt.Errorf("%s: a lone surrogate became U+FFFD", f.Name))
		case !d.Raw && i == seed.Title && bytes.Contains(fields[seed.Body].Value, f.Value): // It only quotes the body.
		case f.Kind != record.Blob && bytes.Contains(f.Value, replacement) || bytes.Contains(f.Name, replacement):
			d.summary.replaced++
			d.found(place, id, fmt.Errorf("%s: holds U+FFFD, the mark of text that was damaged earlier", f.Name))
		}
	}
}

func (d *Dump) found(place record.Place, id []byte, err error) {
	d.Found(&seed.Error{Place: place, ID: string(id), Err: err})
}
