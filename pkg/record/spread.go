package record

import (
	"context"
	"io"
	"sync"
)

// Pad ends a struct that a worker writes for every record. It keeps the next
// worker's, which is allocated right after it, out of the same cache lines.
type Pad [128]byte

// A Worker is one goroutine's part in a Spread.
type Worker struct {
	// Take claims the next batch of input, or returns io.EOF. One runs at a time.
	Take func() error
	// Work gives that batch's records to the worker's sink.
	Work func() error
}

// Spread reads one source with a worker for each sink. A sink is called from
// one goroutine, and a lone sink sees the records in order. Of several errors
// it returns the one earliest in the input, so that a run can be repeated.
func Spread(ctx context.Context, sinks []Sink, newWorker func(Sink) Worker) error {
	s := &spread{ctx: ctx}
	var wg sync.WaitGroup
	for _, sink := range sinks {
		w := newWorker(sink)
		wg.Go(func() {
			for {
				batch, ok := s.take(w)
				if !ok {
					return
				}
				if err := w.Work(); err != nil {
					s.mu.Lock()
					s.fail(batch, err)
					s.mu.Unlock()
				}
			}
		})
	}
	wg.Wait()
	return s.err
}

type spread struct {
	ctx      context.Context
	mu       sync.Mutex
	taken    int
	done     bool
	err      error
	errBatch int
}

func (s *spread) take(w Worker) (batch int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done {
		return 0, false
	}
	s.taken++
	err := context.Cause(s.ctx)
	if err == nil {
		err = w.Take()
	}
	if err == io.EOF {
		s.done = true
	} else if err != nil {
		s.fail(s.taken, err)
	}
	return s.taken, !s.done
}

func (s *spread) fail(batch int, err error) {
	s.done = true
	if s.err == nil || batch < s.errBatch {
		s.err, s.errBatch = err, batch
	}
}
