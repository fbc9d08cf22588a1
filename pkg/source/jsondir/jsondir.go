// Package jsondir reads a folder with one JSON record in each file.
package jsondir

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/safefile"
	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
)

// Open lists the folder's *.json files.
func Open(_ context.Context, spec source.Spec) (*source.Source, error) {
	if err := spec.NoPart(); err != nil {
		return nil, err
	}
	names, err := Files(spec.Location)
	if err != nil {
		return nil, err
	}
	read := func(ctx context.Context, sinks ...record.Sink) error {
		return record.Spread(ctx, sinks, func(sink record.Sink) record.Worker {
			w := &worker{spec: spec, sink: sink}
			take := func() error {
				if len(names) == 0 {
					return io.EOF
				}
				w.name, names = names[0], names[1:]
				return nil
			}
			return record.Worker{Take: take, Work: func() error { return w.read(ctx) }}
		})
	}
	return &source.Source{Reader: source.ReadFunc(read)}, nil
}

// Files returns the names that *.json matches in dir. As in a shell, that leaves
// out hidden files, such as the ._ files of macOS.
func Files(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, safefile.Cause(err))
	}
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && stream.Ext(name) == ".json" {
			names = append(names, name)
		}
	}
	return names, nil
}

type worker struct {
	spec   source.Spec
	sink   record.Sink
	name   string
	data   bytes.Buffer
	parser jsonl.Parser
	rec    record.Record
}

func (w *worker) read(ctx context.Context) error {
	place := record.Place{File: filepath.Join(w.spec.Location, w.name)}
	in, err := stream.Open(ctx, place.File, w.spec.Encoding)
	if err != nil {
		return err
	}
	defer in.Close()
	w.data.Reset()
	size, err := w.data.ReadFrom(io.LimitReader(in, w.spec.MaxRecord+1))
	if err == nil && size > w.spec.MaxRecord {
		err = record.TooLarge(w.spec.MaxRecord)
	}
	if err != nil {
		return place.Wrap(err)
	}
	if err := w.parser.Record(w.data.Bytes(), &w.rec); err != nil {
		place.Line = 1
		return jsonl.Locate(err, w.data.Bytes(), place)
	}
	stem := w.name
	for !strings.EqualFold(filepath.Ext(stem), ".json") { // Drop .gz or .zst.
		stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	}
	w.rec.Place, w.rec.DefaultKey = place, []byte(stem[:len(stem)-len(".json")])
	return w.sink(&w.rec)
}
