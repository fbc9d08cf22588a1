package jsondoc

import (
	"bytes"
	"io"

	"seedpipe/pkg/record"
)

// input is what the decoder reads. It turns offsets into lines, and keeps the
// decoder from buffering a value that is too large.
type input struct {
	r       io.Reader
	maxSize int64

	offset   int64   // of the next byte to read
	passed   int64   // the offset last given to lineAt
	line     int64   // at passed
	lineEnds []int64 // the offsets of those from passed on
	sawLF    bool
}

// readSize bounds how far the decoder reads ahead.
const readSize = 64 << 10

func (in *input) Read(p []byte) (int, error) {
	if in.offset-in.passed > in.maxSize+readSize {
		return 0, record.TooLarge(in.maxSize)
	}
	n, err := in.r.Read(p[:min(len(p), readSize)])
	end := byte('\r')
	if in.sawLF = in.sawLF || bytes.IndexByte(p[:n], '\n') >= 0; in.sawLF {
		end = '\n'
	}
	for i := 0; ; i++ {
		next := bytes.IndexByte(p[i:n], end)
		if next < 0 {
			break
		}
		i += next
		in.lineEnds = append(in.lineEnds, in.offset+int64(i))
	}
	in.offset += int64(n)
	return n, err
}

// lineAt returns the line of an offset, and forgets what lies before it.
func (in *input) lineAt(offset int64) int64 {
	for len(in.lineEnds) > 0 && in.lineEnds[0] < offset {
		in.line, in.lineEnds = in.line+1, in.lineEnds[1:]
	}
	in.passed = max(in.passed, offset)
	return in.line
}
