package live

import (
	"os/exec"
	"sync"

	"golang.org/x/sys/windows"
)

// A group is a process with its descendants.
type group struct {
	mu  sync.Mutex
	job windows.Handle
}

func (g *group) start(cmd *exec.Cmd) (err error) {
	if g.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	if err = cmd.Start(); err != nil {
		g.kill()
		return err
	}
	// This fails for a process that has exited already, and needs no job then.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(g.job, windows.Handle(process))
	})
	return nil
}

// terminate is kill, because Windows has no way to ask.
func (g *group) terminate() { g.kill() }

func (g *group) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.job != 0 {
		_ = windows.TerminateJobObject(g.job, 1)
		_ = windows.CloseHandle(g.job)
		g.job = 0
	}
}
