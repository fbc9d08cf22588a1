// Package file reads one stream of text, from a file or elsewhere, as JSON
// lines, a JSON document or CSV.
package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/csv"
	"seedpipe/pkg/source/jsondoc"
	"seedpipe/pkg/stream"
)

// KindOf returns the kind that a path's extension suggests, or "".
func KindOf(path string) source.Kind {
	switch stream.Ext(path) {
	case ".jsonl", ".ndjson":
		return source.JSONL
	case ".json":
		return source.JSON
	case ".csv", ".tsv":
		return source.CSV
	}
	return ""
}

// Open opens a file, or standard input.
func Open(ctx context.Context, spec source.Spec) (*source.Source, error) {
	in, err := stream.Open(ctx, spec.Location, spec.Encoding)
	if err != nil {
		return nil, err
	}
	if err := checkFilled(in, spec.Location); err != nil {
		in.Close()
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	return New(in, KindOf(spec.Location), spec)
}

// checkFilled tells a file of no records from a pipe or an archive that was never filled.
func checkFilled(in *stream.Reader, path string) error {
	const magicSize = 4
	info, err := os.Stat(path)
	if path != stream.Std && err == nil && info.Mode().IsRegular() {
		if compressed := !strings.EqualFold(stream.Ext(path), filepath.Ext(path)); !compressed || info.Size() >= magicSize {
			return nil
		}
		if info.Size() > 0 {
			return errors.New("the archive is cut short")
		}
	}
	if _, err := in.Peek(1); err == io.EOF {
		return errors.New("no bytes at all; what should have written them has probably failed")
	}
	return nil
}

// New reads in, and closes it with the source or on failure. hint is the kind
// that a name or a media type suggests, or "". The content may correct the hint,
// and a spec.Kind of jsonl, json or csv overrules it.
func New(in *stream.Reader, hint source.Kind, spec source.Spec) (src *source.Source, err error) {
	kind, err := choose(in, hint, spec)
	if err == nil && kind != source.JSON {
		err = spec.NoPart()
	}
	switch {
	case err != nil:
	case kind == source.JSON:
		src = jsondoc.New(in, spec)
	case kind == source.CSV:
		src, err = csv.New(in, spec.Options)
	default:
		src = &source.Source{Kind: source.JSONL, Reader: lines{in, spec.MaxRecord}}
	}
	if err != nil {
		in.Close()
	}
	return src, err
}

// foreign are the formats that users may take for one of ours. As CSV, some of
// them would pass for a header above no rows.
var foreign = []struct{ magic, advice string }{
	{"PK\x03\x04", "a zip archive or an Excel workbook; unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
	{"PAR1\x15", "a Parquet file; export it as JSON lines"},
	{"\xfd7zXZ\x00", "compressed with xz; pipe it through xzcat"},
	{"BZh91AY", "compressed with bzip2; pipe it through bzcat"},
	{"SQLite format 3\x00", "a SQLite database, which can be read only from a plain, uncompressed file"},
	{"version https://git-lfs", "a Git LFS pointer, not the data; run git lfs pull"},
	{"<!DOCTYPE html", "a web page, not data"},
	{"<!doctype html", "a web page, not data"},
	{"<html", "a web page, not data"},
}

// jsonStart matches JSON records, and no header of a CSV file.
var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*"[^"]*"\s*:`)

func choose(in *stream.Reader, hint source.Kind, spec source.Spec) (source.Kind, error) {
	head, err := in.Peek(stream.PeekSize)
	if err != nil && err != io.EOF && len(head) == 0 {
		return "", fmt.Errorf("%s: %w", in.Name, err)
	}
	for _, format := range foreign {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return "", fmt.Errorf("%s: this is %s", in.Name, format.advice)
		}
	}
	head = bytes.TrimLeft(head, " \t\r\n")
	isArray, isObject := bytes.HasPrefix(head, []byte("[")), bytes.HasPrefix(head, []byte("{"))
	switch spec.Kind {
	case source.JSONL, source.JSON, source.CSV:
		// --kind speaks to every source of a call, so it yields where the name and
		// the content agree that this one is not meant.
		if isJSON := isArray || isObject; hint == "" || isJSON == (spec.Kind != source.CSV) || isJSON != (hint != source.CSV) {
			return spec.Kind, nil
		}
	}
	switch {
	case hint == source.CSV && !jsonStart.Match(head):
		return source.CSV, nil
	case isArray, isObject && spec.Part != "", hint == source.JSON && !startsWithTwoObjects(head):
		return source.JSON, nil
	case hint != "", isObject, len(head) == 0:
		return source.JSONL, nil
	case startsWithIDColumn(head):
		return source.CSV, nil
	}
	return "", record.Place{File: in.Name, Line: 1}.Wrap(fmt.Errorf("not JSON, and the name does not tell the kind; "+
		"pass --kind, such as --kind %s", source.CSV))
}

// startsWithTwoObjects spots JSON lines in a .json file, as mongoexport writes.
func startsWithTwoObjects(head []byte) bool {
	d := jsontext.NewDecoder(bytes.NewReader(head), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return d.PeekKind() == '{' && d.SkipValue() == nil && d.PeekKind() == '{'
}

// startsWithIDColumn is the evidence that we ask of CSV without a name. Any text,
// an error message too, would pass for a header above no rows.
func startsWithIDColumn(head []byte) bool {
	first, _, _ := bytes.Cut(head, []byte("\n"))
	if bytes.HasPrefix(first, []byte("sep=")) { // Excel's
		return true
	}
	for cell := range bytes.FieldsFuncSeq(first, func(r rune) bool { return strings.ContainsRune(",;\t|\r", r) }) {
		if bytes.EqualFold(bytes.TrimPrefix(bytes.Trim(cell, "\" "), []byte("_")), []byte("id")) {
			return true
		}
	}
	return false
}

type lines struct {
	in      *stream.Reader
	maxSize int64
}

func (l lines) Read(ctx context.Context, sinks ...record.Sink) error {
	return jsonl.Reader{In: l.in, Name: l.in.Name, MaxSize: l.maxSize}.Read(ctx, sinks...)
}

func (l lines) Close() error { return l.in.Close() }
