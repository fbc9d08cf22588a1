package safefile

import (
	"context"
	"fmt"
	"os"
	"time"
)

// Lock waits, until ctx ends, for an exclusive advisory lock on f. Closing f
// releases it, and so does the death of the process.
func Lock(ctx context.Context, f *os.File) error {
	for wait := time.Millisecond; ; wait = min(2*wait, 25*time.Millisecond) {
		locked, err := tryLock(f)
		if err != nil {
			return fmt.Errorf("cannot lock %s: %w", f.Name(), err)
		}
		if locked {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s is locked by another process: %w", f.Name(), ctx.Err())
		case <-time.After(wait):
		}
	}
}
