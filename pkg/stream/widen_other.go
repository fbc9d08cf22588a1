//go:build !linux

package stream

import "os"

func widenPipe(*os.File) {}
