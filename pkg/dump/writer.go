package dump

import (
	"io"

	"github.com/zeebo/xxh3"

	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/spool"
)

// A writer writes lines, and notices the ids that repeat.
type writer struct {
	out        io.Writer
	duplicates seed.Duplicates
	written    int64

	// seen is nil if ids cannot repeat.
	seen  map[xxh3.Uint128]sighting
	files []string
	// To keep the last record of each id, all of them wait in held.
	held  *spool.File
	spans []spool.Span
}

// A sighting is the first record with some id, kept small since there is one for each.
type sighting struct{ file, line, row, span uint32 }

func newWriter(out io.Writer, duplicates seed.Duplicates, unique bool) (w *writer, err error) {
	w = &writer{out: out, duplicates: duplicates}
	if !unique {
		w.seen = map[xxh3.Uint128]sighting{}
	}
	if duplicates == seed.KeepLast {
		w.held, err = spool.New(".")
	}
	return w, err
}

// write returns the place of an earlier record with the same id, if there is one.
func (w *writer) write(line, id []byte, place record.Place) (earlier *record.Place, err error) {
	first, repeated := w.sight(id, place)
	if repeated {
		earlier = &record.Place{File: w.files[first.file], Line: int64(first.line), Row: int64(first.row)}
	}
	switch {
	case w.held != nil && repeated:
		w.spans[first.span], err = w.held.Add(line)
	case w.held != nil:
		w.spans = append(w.spans, spool.Span{})
		w.spans[len(w.spans)-1], err = w.held.Add(line)
	case !repeated || w.duplicates == "":
		err = w.emit(line)
	}
	return earlier, err
}

func (w *writer) sight(id []byte, place record.Place) (first sighting, repeated bool) {
	if w.seen == nil || id == nil {
		return first, false
	}
	key := xxh3.Hash128(id)
	if first, repeated = w.seen[key]; !repeated {
		if len(w.files) == 0 || w.files[len(w.files)-1] != place.File {
			w.files = append(w.files, place.File)
		}
		w.seen[key] = sighting{uint32(len(w.files) - 1), uint32(place.Line), uint32(place.Row), uint32(len(w.spans))}
	}
	return first, repeated
}

func (w *writer) emit(line []byte) error {
	w.written++
	_, err := w.out.Write(line)
	return err
}

// flush writes the lines that were held back.
func (w *writer) flush() error {
	for _, span := range w.spans {
		line, err := w.held.Line(span)
		if err == nil {
			err = w.emit(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) close() {
	if w.held != nil {
		w.held.Close()
	}
}
