//go:build !linux

package safefile

import (
	"errors"
	"io/fs"
	"os"
)

func openUnnamed(string, fs.FileMode) (*os.File, bool) { return nil, false }

func link(*os.File, string) error { return errors.ErrUnsupported }

func copyAttributes(*os.File, string) {}
