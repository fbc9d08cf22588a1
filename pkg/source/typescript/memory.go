package typescript

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"
)

// maxHeap is a variable for the test's sake.
var maxHeap uint64 = 2 << 30

// watchMemory returns a context that ends when the heap outgrows maxHeap. A loop
// that fills an array could take all of a machine's memory before the timeout.
// goja keeps no account of its own, so this is the whole process's heap.
func watchMemory(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	limit := maxHeap
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(50 * time.Millisecond):
			}
			if metrics.Read(live); live[0].Value.Uint64() > limit {
				cancel(fmt.Errorf("the module holds more memory than the limit of %d MiB; "+
					"look for an endless loop, or dump it with Node and read that", limit>>20))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
