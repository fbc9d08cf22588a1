package stream

import (
	"context"
	"io"
	"os"
)

// interruptible returns a reader of f that gives up when ctx ends.
func interruptible(ctx context.Context, f *os.File) io.Reader {
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return readerFunc(func(p []byte) (int, error) {
			if err := context.Cause(ctx); err != nil {
				return 0, err
			}
			return f.Read(p)
		})
	}
	// A read of a pipe or a terminal cannot be cancelled, only left behind.
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		_, err := io.CopyBuffer(w, readerFunc(f.Read), make([]byte, PeekSize))
		w.CloseWithError(err)
	}()
	return r
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
