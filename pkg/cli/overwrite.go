package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"seedpipe/pkg/safefile"
	"seedpipe/pkg/stream"
)

var (
	sqliteCompanion = regexp.MustCompile(`-(wal|shm|journal)$`)
	script          = regexp.MustCompile(`(?i)\.[mc]?[jt]sx?$`)
	folderRecord    = regexp.MustCompile(`(?i)\.(json|md)$`)
)

// refuseOverwrite keeps a slip of -o from costing a user's data.
func refuseOverwrite(path string, keep []string) error {
	file, err := safefile.Resolve(path)
	if err != nil {
		file = path // Creating it will fail, and say why.
	}
	_, err = os.Stat(file)
	var harm string
	switch {
	case slices.ContainsFunc(keep, sameFileAs(path)):
		harm = "replace a file that this run reads"
	case stream.IsSQLite(sqliteCompanion.ReplaceAllString(file, "")):
		harm = "replace a SQLite database, or part of one, with text"
	case err == nil && script.MatchString(file): // Which modules a source imports is not known yet.
		harm = "replace a module"
	case folderRecord.MatchString(file) && slices.ContainsFunc(keep, func(kept string) bool { return isInside(file, kept) }):
		harm = "write a record into a folder that this run reads"
	default:
		return nil
	}
	return fmt.Errorf("-o %s would %s; choose another name", path, harm)
}

// sameFileAs returns a test for other names of path. It also knows a file that
// the run has yet to create.
func sameFileAs(path string) func(kept string) bool {
	target, err := os.Stat(path)
	if err != nil {
		a, errA := safefile.Resolve(path)
		return func(kept string) bool {
			b, errB := safefile.Resolve(kept)
			return errA == nil && errB == nil && a == b
		}
	}
	return func(kept string) bool {
		info, err := os.Stat(kept)
		if kept == stream.Std {
			info, err = os.Stdin.Stat()
		}
		return err == nil && target.Mode().IsRegular() && os.SameFile(info, target)
	}
}

// isInside reports whether a source that is the folder may read file, which is
// resolved. Notes are read from subfolders too.
func isInside(file, folder string) bool {
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		return false
	}
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		if parent, err := os.Stat(dir); err == nil && os.SameFile(info, parent) {
			return true
		}
		if dir == filepath.Dir(dir) || !strings.EqualFold(filepath.Ext(file), ".md") {
			return false
		}
	}
}
