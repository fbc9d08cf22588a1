package cli

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// Progress shows status() on standard error once the work has lasted a second,
// if that is a terminal. status is called from another goroutine. Call stop
// before printing results; calling it again does nothing.
func (e *Env) Progress(status func() string) (stop func()) {
	if !e.stderr.enabled || !enableEscapes(os.Stderr) {
		return func() {}
	}
	start, done := time.Now(), make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for wait := time.Second; ; wait = 200 * time.Millisecond {
			select {
			case <-done:
				e.stderr.show("")
				return
			case <-time.After(wait):
				e.stderr.show(fmt.Sprintf("%s: %s (%s)", e.tool, status(), time.Since(start).Truncate(time.Second)))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		wg.Wait()
	})
}

// statusLine is standard error, with a last line that log lines replace.
type statusLine struct {
	out     *os.File
	enabled bool

	mu      sync.Mutex
	showing bool
}

func (s *statusLine) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replace("")
	// zerolog would report a failure to the stream that has just failed.
	_, _ = s.out.Write(p)
	return len(p), nil
}

func (s *statusLine) show(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replace(line)
}

func (s *statusLine) replace(line string) {
	if s.showing || line != "" {
		fmt.Fprint(s.out, "\r\x1b[K", line)
	}
	s.showing = line != ""
}
