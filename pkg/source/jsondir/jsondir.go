// Package jsondir reads a folder with one JSON record in each file.
package jsondir

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/safefile"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/folder"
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
	return &source.Source{Reader: folder.Reader(spec, names, newParse)}, nil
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

func newParse() folder.Parse {
	var parser jsonl.Parser
	return func(name string, data []byte, rec *record.Record) error {
		if err := parser.Record(data, rec); err != nil {
			return jsonl.Locate(err, data, record.Place{File: rec.Place.File, Line: 1})
		}
		for !strings.EqualFold(filepath.Ext(name), ".json") { // Drop .gz or .zst.
			name = strings.TrimSuffix(name, filepath.Ext(name))
		}
		rec.DefaultKey = []byte(name[:len(name)-len(".json")])
		return nil
	}
}
