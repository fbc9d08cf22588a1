package jsonl

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"seedpipe/pkg/record"
)

// chunkSize is small enough for a chunk to stay in its core's cache.
const chunkSize = 256 << 10

// A chunk is a run of whole objects.
type chunk struct {
	data []byte
	line int64 // of data[0]
}

// A chunker cuts a stream of objects into chunks that parse independently.
type chunker struct {
	in      io.Reader
	name    string
	maxSize int64
	rest    []byte // read, but past the last cut
	line    int64  // of rest[0]
	err     error  // what ended the input
}

// next fills c, reusing its memory. It returns io.EOF after the last chunk.
func (k *chunker) next(c *chunk) error {
	c.data, c.line = append(c.data[:0], k.rest...), k.line
	for k.err == nil {
		k.fill(c)
		cut := lastBoundary(c.data)
		if k.err == io.EOF {
			cut = len(c.data)
		}
		if cut > 0 {
			k.rest = append(k.rest[:0], c.data[cut:]...)
			c.data = c.data[:cut]
			k.line += countLines(c.data)
			return nil
		}
		if int64(len(c.data)) > k.maxSize {
			return record.Place{File: k.name, Line: k.line}.Wrap(record.TooLarge(k.maxSize))
		}
	}
	if k.err == io.EOF {
		return io.EOF
	}
	return record.Place{File: k.name, Line: k.line + countLines(c.data)}.Wrap(k.err)
}

// fill reads a chunk's worth more, or twice as much while one record outgrows c.
func (k *chunker) fill(c *chunk) {
	want := max(chunkSize, int(min(2*int64(len(c.data)), k.maxSize+chunkSize)))
	c.data = slices.Grow(c.data, want-len(c.data))
	for len(c.data) < want && k.err == nil {
		var n int
		n, k.err = k.in.Read(c.data[len(c.data):want])
		c.data = c.data[:len(c.data)+n]
	}
	if errors.Is(k.err, io.ErrUnexpectedEOF) {
		k.err = errors.New("the input is cut short")
	}
}

// lastBoundary returns the offset of the last place where an object may begin
// and none is open, or 0. That is a '{' after a '}' and a line end: a string
// holds no line end, and inside a value a comma would stand between the two.
func lastBoundary(data []byte) int {
	if start := skipSpace(data, 0); start == len(data) || data[start] != '{' && data[start] != byteOrderMark[0] {
		return len(data) // Blank, or an error that need not wait for more.
	}
	for end := len(data); ; {
		open := bytes.LastIndexByte(data[:end], '{')
		if open <= 0 {
			return 0
		}
		before := bytes.TrimRight(bytes.TrimSuffix(data[:open], []byte(byteOrderMark)), " \t\r\n")
		if end = len(before); bytes.HasSuffix(before, []byte("}")) && bytes.ContainsAny(data[end:open], "\r\n") {
			return open
		}
	}
}
