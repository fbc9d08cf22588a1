package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// sampleRows is how many rows with content the guesses look at.
const sampleRows = 50

// A layout is one reading of a file's top.
type layout struct {
	dialect
	// header is nil if the sample holds no row with content.
	header *row
	// skipped counts the rows with content above the header.
	skipped int
	// fit is the share, in percent, of the rows below that the header suits.
	fit int
	// err is a fault in the header's row or above it, on errLine.
	err     error
	errLine int64
}

// A row is a row with content, tidied as if it were the header.
type row struct {
	names  []string
	line   int64
	end    int   // the offset after it
	next   int64 // the line after it
	filled int   // cells with content
	width  int   // cells up to the last with content
	keyed  bool  // a cell says id or _id
}

// guess finds the delimiter and the header in sample, the top of a file. whole
// says that nothing follows it. delimiters are the candidates, the likeliest
// first, and headerLine is 0 or the user's choice.
func guess(sample []byte, whole bool, delimiters []byte, headerLine int64) layout {
	d, start, line := dialect{bareCR: endsLinesInCR(sample, delimiters)}, 0, int64(1)
	if sep, end := sepLine(sample, d); end > 0 {
		if start, line = end, 2; len(delimiters) > 1 {
			delimiters = []byte{sep}
		}
	}
	var best layout
	for i, delimiter := range delimiters {
		d.delimiter = delimiter
		end := len(sample)
		if !whole {
			end = start + d.wholeRows(sample[start:])
		}
		l := read(&rows{dialect: d, data: sample[start:end], line: line}, end, whole, headerLine)
		if i == 0 || slices.Compare(l.score(), best.score()) > 0 {
			best = l
		}
	}
	return best
}

// score ranks the readings under different delimiters.
func (l layout) score() []int {
	switch {
	case l.err != nil:
		return []int{0}
	case l.header == nil:
		return nil
	}
	keyed := 0
	if l.header.keyed {
		keyed = 1
	}
	if len(l.header.names) == 1 { // The header shows no delimiter, so the likeliest stands.
		return []int{1, keyed}
	}
	return []int{1, keyed, l.fit, l.header.filled}
}

// endsLinesInCR looks at the first line end outside a quoted cell.
func endsLinesInCR(sample, delimiters []byte) bool {
	for i := 0; i < len(sample); i++ {
		switch c := sample[i]; {
		case c == '\r' || c == '\n':
			return !bytes.HasPrefix(bytes.TrimLeft(sample[i:], "\r"), []byte("\n"))
		case c == '"' && (i == 0 || slices.Contains(delimiters, sample[i-1])):
			i = max(i, closingQuote(sample, i+1))
		}
	}
	return false
}

// sepLine reads Excel's first line "sep=;", and returns the offset after it or 0.
func sepLine(sample []byte, d dialect) (sep byte, end int) {
	end = d.lineEnd(sample, 0)
	first := bytes.Trim(sample[:end], "\"\r ")
	if len(first) < 5 || !bytes.EqualFold(first[:4], []byte("sep=")) || len(bytes.Trim(first[5:], `";,`)) > 0 {
		return 0, 0
	}
	if bytes.HasPrefix(sample[end:], []byte("\r\n")) {
		end++
	}
	return first[4], min(end+1, len(sample))
}

// read lays out the rows of r, which end at the offset end, and with the file if whole.
func read(r *rows, end int, whole bool, headerLine int64) layout {
	l := layout{dialect: r.dialect}
	var top []*row
	for len(r.data) > 0 && len(top) < sampleRows {
		line := r.line
		if line < headerLine { // Lines, not rows: a title's quotes need not pair up.
			l.skipped += r.skipLine()
			continue
		}
		if err := r.next(); err != nil {
			if len(top) == 0 {
				l.err, l.errLine = err, line
			}
			break
		}
		if t := newRow(r.cells); t.filled > 0 {
			t.line, t.end, t.next = line, end-len(r.data), r.line
			top = append(top, t)
		}
	}
	if len(top) == 0 {
		return l
	}
	if headerLine == 0 {
		l.skipped = findHeader(top, whole && len(r.data) == 0)
		top = top[l.skipped:]
	}
	l.header, l.fit = top[0], fit(top[0], top[1:])
	return l
}

// skipLine drops a line, and returns 1 if it had content.
func (r *rows) skipLine() int {
	end := r.lineEnd(r.data, 0)
	content := len(bytes.Trim(r.data[:end], " \r"+string(r.delimiter)))
	if bytes.HasPrefix(r.data[end:], []byte("\r\n")) {
		end++
	}
	r.data, r.line = r.data[min(end+1, len(r.data)):], r.line+1
	return min(content, 1)
}

func newRow(cells [][]byte) *row {
	t := &row{names: make([]string, len(cells))}
	for i, cell := range cells {
		name := strings.TrimSpace(string(cell))
		if len(name) >= 2 && name[0] == '"' && name[len(name)-1] == '"' { // as in: "id", "name"
			name = name[1 : len(name)-1]
		}
		if t.names[i] = name; name != "" {
			t.filled, t.width = t.filled+1, i+1
			t.keyed = t.keyed || strings.EqualFold(name, "id") || name == "_id"
		}
	}
	return t
}

// findHeader returns the index of the first row that has two cells filled and is
// as wide as those below it. A row that names the key settles a doubt.
func findHeader(top []*row, whole bool) int {
	for i, t := range top {
		below := top[i+1:]
		switch {
		case t.keyed && (t.filled > 1 || !slices.ContainsFunc(below, func(b *row) bool { return b.keyed })):
			return i // Even if it is too narrow: the rows below are then in error.
		case len(t.names) == 2 && t.names[0] == "" && i == 0 && usualWidth(below) == 2:
			return i // An index without a name, as pandas writes it, and one column.
		case t.filled < 2 || len(t.names) < usualWidth(below):
			continue
		}
		// A spreadsheet pads a title to the table's width.
		if t.width < usualWidth(below) && slices.ContainsFunc(below[:min(len(below), 5)], func(b *row) bool { return b.keyed && b.width > t.width }) {
			continue
		}
		if len(below) > 0 || !whole {
			return i
		}
		return max(i-1, 0) // Rather a row that is too wide than a table without rows.
	}
	return 0
}

// usualWidth returns the median width of rows.
func usualWidth(rows []*row) int {
	if len(rows) == 0 {
		return 0
	}
	widths := make([]int, len(rows))
	for i, t := range rows {
		widths[i] = t.width
	}
	slices.Sort(widths)
	return widths[(len(widths)-1)/2]
}

func fit(header *row, below []*row) int {
	suited := 1
	for _, t := range below {
		if len(t.names) >= header.width && t.width <= len(header.names) {
			suited++
		}
	}
	return 100 * suited / (len(below) + 1)
}

// A column is a field of the records.
type column struct {
	name []byte
	// unnamed columns give a field only where they have data.
	unnamed bool
}

func (t *row) columns() []column {
	columns := make([]column, len(t.names))
	for i, name := range t.names {
		if columns[i].unnamed = name == ""; name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		columns[i].name = []byte(name)
	}
	return columns
}
