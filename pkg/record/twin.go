package record

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
)

// A TwinText is a run of records that can be parsed in pieces.
type TwinText struct {
	// Layout is equal for two texts only if equal bytes are equal records in both.
	Layout string
	// In starts where a record may.
	In io.Reader
	// WholeRecords returns how many bytes of data, which starts where a record may,
	// are whole records, whatever follows data. It may say too few.
	WholeRecords func(data []byte) int
	// NewParser returns what gives the records of a piece to sink, for one goroutine.
	NewParser func(sink Sink) func(piece []byte) error
}

// A TwinOwner says which of two texts have a piece.
type TwinOwner int

// The owners.
const (
	FirstTwin TwinOwner = iota
	SecondTwin
	BothTwins
)

// TwinSinks are those of one goroutine.
type TwinSinks struct {
	// ByOwner may lack one for BothTwins. What is common is then not parsed.
	ByOwner [3]Sink
	// EndBatch, if set, follows each batch of records. The calls for all goroutines come one at a time,
	// in the order of the texts, and end before a batch that has failed.
	EndBatch func() error
}

// TwinBlockSinks are the sinks of blocks, by TwinOwner.
type TwinBlockSinks [3]BlockSink

// The texts are looked at through a window each, which grows for a long record.
const (
	usualTwinWindow   = 256 << 10
	largestTwinWindow = 4 << 20
)

var errLongRecord = errors.New("a record does not fit the window")

// ReadTwins gives every record of two texts of one Layout to a sink of its owner. What
// the texts have in common is parsed only once, and in two copies of a file that is most.
//
// Each text is cut into pieces of whole records, and every byte goes into one
// piece. A piece is common only if its bytes have been compared. So how well the
// texts are lined up decides the speed, and never the result.
//
// Neither the records nor the errors know their lines. After an error, read each
// text in the usual way, which may succeed, and otherwise says what is wrong where.
func ReadTwins(ctx context.Context, first, second TwinText, sinks []TwinSinks) error {
	return readTwins(ctx, first, second, sinks, usualTwinWindow)
}

func readTwins(ctx context.Context, first, second TwinText, sinks []TwinSinks, window int) error {
	inputs := [2]twinInput{{in: first.In}, {in: second.In}}
	p := &twinPair{inputs: inputs, wholeRecords: first.WholeRecords, window: window, latest: make(chan error, 1)}
	p.latest <- nil
	started := 0
	return Spread(ctx, make([]Sink, len(sinks)), func(Sink) Worker {
		own, endBatch := sinks[started].ByOwner, sinks[started].EndBatch
		started++
		w := &twinWorker{endBatch: endBatch, parsers: [3]func([]byte) error{
			FirstTwin:  first.NewParser(own[FirstTwin]),
			SecondTwin: second.NewParser(own[SecondTwin]),
			BothTwins:  first.NewParser(own[BothTwins]),
		}}
		if own[BothTwins] == nil {
			w.parsers[BothTwins] = func([]byte) error { return nil }
		}
		return Worker{Take: func() error { return p.take(w) }, Work: w.work}
	})
}

type twinWorker struct {
	parsers [3]func([]byte) error
	windows [2][]byte
	pieces  []twinPiece // of windows

	endBatch func() error
	// before gives the outcome of all earlier batches, and after takes that with this one's.
	before, after chan error
}

func (w *twinWorker) work() error {
	err := w.parse()
	if w.endBatch == nil {
		return err
	}
	err = cmp.Or(<-w.before, err)
	if err == nil {
		err = w.endBatch()
	}
	w.after <- err
	return err
}

func (w *twinWorker) parse() error {
	for _, piece := range w.pieces {
		if err := w.parsers[piece.owner](piece.data); err != nil {
			return err
		}
	}
	return nil
}

// A twinPair is the state that the workers share.
type twinPair struct {
	inputs       [2]twinInput
	wholeRecords func([]byte) int
	window       int
	// latest gives the outcome of all the batches that have been taken.
	latest chan error
}

type twinInput struct {
	in   io.Reader
	rest []byte // read, but in no piece yet
	err  error  // what ended it
}

// take fills w's windows, and cuts pieces from them.
func (p *twinPair) take(w *twinWorker) error {
	for size := p.window; size <= largestTwinWindow; size *= 2 {
		var wg sync.WaitGroup // Side by side, since each may have to be decompressed.
		wg.Go(func() { w.windows[SecondTwin] = p.inputs[SecondTwin].fill(w.windows[SecondTwin], size) })
		w.windows[FirstTwin] = p.inputs[FirstTwin].fill(w.windows[FirstTwin], size)
		wg.Wait()

		c := twinCutter{wholeRecords: p.wholeRecords, rest: w.windows, pieces: w.pieces[:0]}
		for side, input := range p.inputs {
			if input.err != nil && input.err != io.EOF {
				return input.err
			}
			c.isLast[side] = input.err == io.EOF
		}
		c.cut(size)
		w.pieces = c.pieces
		for side := range p.inputs {
			p.inputs[side].rest = append(p.inputs[side].rest[:0], c.rest[side]...)
		}
		if len(w.pieces) > 0 {
			w.before, w.after = p.latest, make(chan error, 1)
			p.latest = w.after
			return nil
		}
		if c.isLast[FirstTwin] && c.isLast[SecondTwin] {
			return io.EOF
		}
	}
	return errLongRecord
}

// fill returns what is left of the last window, and more, up to size. It reuses window's memory.
func (in *twinInput) fill(window []byte, size int) []byte {
	window = append(slices.Grow(window[:0], size), in.rest...)
	for len(window) < size && in.err == nil {
		var n int
		n, in.err = in.in.Read(window[len(window):size])
		window = window[:len(window)+n]
	}
	return window
}
