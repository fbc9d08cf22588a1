package stream

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe only gains time, so it does not matter if f is no pipe, or the system refuses.
func widenPipe(f *os.File) {
	raw, err := f.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
}
