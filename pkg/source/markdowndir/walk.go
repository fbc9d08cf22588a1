package markdowndir

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seedpipe/pkg/safefile"
)

// First returns a note below dir, or "". What cannot be listed is passed over
// here, and fails the source when it is opened.
func First(dir string) string {
	w := walker{root: dir, firstOnly: true}
	if _ = w.walk(context.Background(), ".", nil); len(w.names) == 0 {
		return ""
	}
	return w.names[0]
}

// A walker lists notes. Unlike fs.WalkDir it follows links, by which vaults share folders.
type walker struct {
	root      string
	firstOnly bool
	names     []string
	notes     []string
}

// walk adds the notes in dir, which lies inside the folders above.
func (w *walker) walk(ctx context.Context, dir string, above []fs.FileInfo) error {
	path := filepath.Join(w.root, dir)
	self, err := os.Stat(path)
	if err == nil && slices.ContainsFunc(above, func(info fs.FileInfo) bool { return os.SameFile(info, self) }) {
		return nil // A link has led back to a folder that is being read.
	}
	entries, err := os.ReadDir(path)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, safefile.Cause(err))
	}
	for _, entry := range entries {
		// Hidden are .git, .obsidian, .trash and the ._ files of macOS.
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		if w.isFolder(name, entry) {
			if err := w.walk(ctx, name, append(above, self)); err != nil && !w.firstOnly {
				return err
			}
		} else if strings.EqualFold(filepath.Ext(name), extension) {
			w.names = append(w.names, name)
		}
		if w.firstOnly && len(w.names) > 0 {
			break
		}
	}
	return nil
}

func (w *walker) isFolder(name string, entry fs.DirEntry) bool {
	if entry.IsDir() || entry.Type().IsRegular() {
		return entry.IsDir()
	}
	path := filepath.Join(w.root, name)
	info, err := os.Stat(path)
	if err != nil && !strings.EqualFold(filepath.Ext(name), extension) { // A lost note fails the source.
		w.notes = append(w.notes, path+": skipped a link that leads nowhere")
	}
	return err == nil && info.IsDir()
}
