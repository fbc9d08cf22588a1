//go:build unix

package live

import (
	"os/exec"
	"syscall"
)

// A group is a process with its descendants.
type group struct{ id int }

// start makes a session and not only a group. With no terminal, a program such
// as ssh fails at once where it would have waited for a password.
func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.id = cmd.Process.Pid
	return nil
}

// terminate and kill fail only for a group that is gone already.
func (g *group) terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }
func (g *group) kill()      { _ = syscall.Kill(-g.id, syscall.SIGKILL) }
