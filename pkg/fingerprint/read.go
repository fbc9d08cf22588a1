package fingerprint

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"seedpipe/pkg/jsonl"
)

var errNoFingerprint = errors.New("this is not a fingerprint line; records go through fprint first, as in: fprint a.jsonl b.jsonl | coherent")

// Read returns the fingerprint lines of an input that is called name, each with
// the record lines that came before it. An input with none is an error.
//
// A source whose record lines are not followed by its fingerprint is returned
// too, as unreachable.
func Read(ctx context.Context, in io.Reader, name string) ([]*Line, error) {
	r := reader{waiting: map[origin]*Line{}}
	buffered := bufio.NewReader(in)
	if head, _ := buffered.Peek(1); len(head) > 0 && strings.IndexByte("{ \t\r\n\xef", head[0]) < 0 { // \xef begins a byte order mark.
		return nil, fmt.Errorf("%s:1: %w", name, errNoFingerprint)
	}
	if err := (jsonl.Reader{In: buffered, Name: name}).Lines(ctx, r.add); err != nil {
		return nil, err
	}
	if len(r.lines) == 0 {
		return nil, fmt.Errorf("%s: no fingerprint line; the fprint that should have written one has probably failed", name)
	}
	for _, line := range r.begun {
		if line.Records != nil {
			line.Fail("its record lines came, but its fingerprint did not")
			r.lines = append(r.lines, line)
		}
	}
	return r.lines, nil
}

type reader struct {
	lines   []*Line
	detail  detailReader
	begun   []*Line // stand-ins that gather record lines
	waiting map[origin]*Line
}

// An origin ties record lines to their fingerprint.
type origin struct {
	object, name string
	shard        Shard
}

func (r *reader) add(line jsonl.Line) error {
	switch {
	case line.Is(recordType):
		return r.addRecord(line)
	case line.Is(LineType):
		return r.addFingerprint(line)
	case line.Is("verdict"):
		return line.Place.Wrap(errors.New("this is a verdict, not a fingerprint; to see a history, use --timeline"))
	}
	return line.Place.Wrap(errNoFingerprint)
}

func (r *reader) addRecord(line jsonl.Line) error {
	if err := line.CheckVersion(); err != nil {
		return err
	}
	rec, err := r.detail.decode(line)
	if err != nil {
		return err
	}
	from := origin{object: string(line.Get("object").Value), name: string(line.Get("name").Value)}
	if shard := line.Get("shard").Value; len(shard) > 0 {
		if err := from.shard.UnmarshalText(shard); err != nil {
			return line.Place.Wrap(err)
		}
	}
	standIn := r.waiting[from]
	if standIn == nil {
		standIn = &Line{Object: from.object, Name: from.name, Shard: from.shard}
		r.waiting[from], r.begun = standIn, append(r.begun, standIn)
	}
	standIn.Records = append(standIn.Records, rec)
	return nil
}

func (r *reader) addFingerprint(raw jsonl.Line) error {
	line, err := jsonl.Decode[Line](raw)
	if err != nil {
		return err
	}
	if err := line.check(); err != nil {
		return raw.Place.Wrap(fmt.Errorf("damaged fingerprint line: %w", err))
	}
	line.Object = cmp.Or(line.Object, DefaultObject)
	r.lines = append(r.lines, line)

	from, records := origin{line.Object, line.Name, line.Shard}, []Record{}
	if standIn := r.waiting[from]; standIn != nil {
		records, standIn.Records = standIn.Records, nil
		delete(r.waiting, from)
	}
	if line.IsFull() && addUpTo(records, line.Fingerprint) {
		line.Records = records
	}
	return nil
}

func addUpTo(records []Record, f *Fingerprint) bool {
	var content Sum
	for i := range records {
		content.add(records[i].Hash)
	}
	return int64(len(records)) == f.Count && content == *f.Content
}
