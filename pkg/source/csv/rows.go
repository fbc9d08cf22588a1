package csv

import (
	"bytes"
	"errors"

	"seedpipe/pkg/record"
)

// maxCells is the width of a spreadsheet. Cells past it must be empty and are not
// kept, so that a row of nothing but commas takes no more memory than its text.
const maxCells = 16384

var (
	errOpenQuote  = errors.New("a quoted cell is never closed; the file is cut off, or a quote is missing")
	errAfterQuote = errors.New(`text follows the closing quote of a cell; write a quote inside a quoted cell as ""`)
)

// A dialect says how cells and rows end.
type dialect struct {
	delimiter byte
	// bareCR makes a CR end a row. Elsewhere it does so only before an LF.
	bareCR bool
}

// rows splits text into rows. We do not use encoding/csv: it allocates for each
// row, changes CRLF inside a cell, and with LazyQuotes lets an open quote
// swallow the rows below it.
type rows struct {
	dialect
	data []byte // what is left
	line int64  // of data[0]

	cells [][]byte // the current row, lent until the next
	arena []byte   // holds cells that had doubled quotes
}

// next reads a row into r.cells. It needs some data.
func (r *rows) next() error {
	r.cells, r.arena = r.cells[:0], r.arena[:0]
	data, end := r.data, r.lineEnd(r.data, 0)
	for i := 0; ; i++ {
		var cell []byte
		if i < end && data[i] == '"' {
			var err error
			if cell, i, err = r.quoted(data, i+1); err != nil {
				return err
			}
			if i > end {
				end = r.lineEnd(data, i)
			}
			for i < end && data[i] != r.delimiter && (data[i] == ' ' || data[i] == '\r') {
				i++
			}
			if i < end && data[i] != r.delimiter {
				return errAfterQuote
			}
		} else if n := bytes.IndexByte(data[i:end], r.delimiter); n >= 0 {
			cell, i = data[i:i+n], i+n
		} else {
			cell, i = bytes.TrimRight(data[i:end], "\r"), end
		}
		if len(r.cells) < maxCells {
			r.cells = append(r.cells, cell)
		} else if len(cell) > 0 {
			return record.ErrTooManyNames
		}
		if i == end {
			break
		}
	}
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		end++
	}
	end = min(end+1, len(data))
	r.data, r.line = data[end:], r.line+r.countLines(data[:end])
	return nil
}

// quoted reads a cell from just after its opening quote to just after its closing one.
func (r *rows) quoted(data []byte, start int) (cell []byte, end int, err error) {
	end = closingQuote(data, start)
	if end < 0 {
		return nil, 0, errOpenQuote
	}
	cell = data[start:end]
	if bytes.IndexByte(cell, '"') < 0 {
		return cell, end + 1, nil
	}
	from := len(r.arena)
	for i := bytes.IndexByte(cell, '"'); i >= 0; i = bytes.IndexByte(cell, '"') {
		r.arena, cell = append(r.arena, cell[:i+1]...), cell[i+2:]
	}
	r.arena = append(r.arena, cell...)
	return r.arena[from:], end + 1, nil
}

// closingQuote returns the offset of the first quote from i that is not doubled, or -1.
func closingQuote(data []byte, i int) int {
	for {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return -1
		}
		if i += n; i+1 == len(data) || data[i+1] != '"' {
			return i
		}
		i += 2
	}
}

func (d dialect) lineEnds() string {
	if d.bareCR {
		return "\r\n"
	}
	return "\n"
}

func (d dialect) lineEnd(data []byte, i int) int {
	if n := bytes.IndexAny(data[i:], d.lineEnds()); n >= 0 {
		return i + n
	}
	return len(data)
}

func (d dialect) countLines(data []byte) int64 {
	n := bytes.Count(data, []byte("\n"))
	if d.bareCR {
		n += bytes.Count(data, []byte("\r")) - bytes.Count(data, []byte("\r\n"))
	}
	return int64(n)
}

// wholeRows returns how many bytes of data, which starts a row, are whole rows.
func (d dialect) wholeRows(data []byte) int {
	data = bytes.TrimSuffix(data, []byte("\r")) // Its LF may be yet to come.
	cut := 0
	for i := 0; ; {
		quote := bytes.IndexByte(data[i:], '"')
		if quote < 0 {
			quote = len(data) - i
		}
		if n := bytes.LastIndexAny(data[i:i+quote], d.lineEnds()); n >= 0 {
			cut = i + n + 1
		}
		if i += quote; i == len(data) {
			return cut
		}
		// A quote opens a cell only at its start.
		if i == cut || data[i-1] == d.delimiter {
			if i = closingQuote(data, i+1); i < 0 {
				return cut
			}
		}
		i++
	}
}

func isBlank(cell []byte) bool { return len(bytes.TrimSpace(cell)) == 0 }
