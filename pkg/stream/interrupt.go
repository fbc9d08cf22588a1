package stream

import (
	"context"
	"io"
	"os"
)

// pipeSize lets the two ends of a pipe work at once. With Linux's usual 64 KiB they mostly take turns.
const pipeSize = 512 << 10

// interruptible returns a reader of a pipe or a terminal that gives up when ctx
// ends. A read of those cannot be cancelled, only left behind.
func interruptible(ctx context.Context, f *os.File) io.Reader {
	widenPipe(f)
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		_, err := io.CopyBuffer(w, readerFunc(f.Read), make([]byte, pipeSize))
		w.CloseWithError(err)
	}()
	return r
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
