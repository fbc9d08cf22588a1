//go:build unix

package sqlite

import (
	"io/fs"
	"os"
	"syscall"
)

// isOurs reports whether the file belongs to this user, and is writable.
func isOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode()&0o200 != 0
}
