package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"seedpipe/pkg/text"
)

// longestPointer is the size that Git LFS allows the text which stands for a file.
const longestPointer = 1024

// pointerForm captures the extensions that have changed the content, and its SHA-256.
var pointerForm = text.LazyRegexp(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n` +
	`((?:ext-.*\n)*)oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*$`)

var errOnlyPointer = errors.New("it is in Git LFS, and the repository has only its pointer; run git lfs fetch for the revision")

// copyContent writes the file that a blob is or, in Git LFS, stands for.
func (r *revision) copyContent(to io.Writer, blob io.Reader) error {
	head, err := io.ReadAll(io.LimitReader(blob, longestPointer))
	if err != nil {
		return err
	}
	pointer := pointerForm().FindSubmatch(head)
	switch {
	case pointer == nil || len(head) == longestPointer:
		if _, err := to.Write(head); err != nil {
			return err
		}
		_, err = io.Copy(to, blob)
		return err
	case len(pointer[1]) > 0:
		return errors.New("it is in Git LFS, under an extension that only git lfs can undo")
	}
	return r.copyFromLFS(to, string(pointer[2]))
}

// copyFromLFS takes an object that the repository has fetched. It runs no git lfs, which would fetch one.
func (r *revision) copyFromLFS(to io.Writer, oid string) error {
	objects, err := r.lfsObjects()
	if err != nil {
		return err
	}
	object, err := os.Open(filepath.Join(objects, oid[:2], oid[2:4], oid))
	if errors.Is(err, fs.ErrNotExist) {
		return errOnlyPointer
	}
	if err != nil {
		return err
	}
	defer object.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, hash), object); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != oid {
		return fmt.Errorf("its object %s in Git LFS is damaged; run git lfs fsck", oid)
	}
	return nil
}

// lfsObjects returns the folder in which Git LFS keeps what it has fetched.
func (r repository) lfsObjects(ctx context.Context) (string, error) {
	folder := r.root
	for _, question := range [][]string{
		{"rev-parse", "--git-common-dir"},
		{"config", "--type=path", "--default=lfs", "lfs.storage"},
	} {
		answer, err := r.output(ctx, question...)
		if err != nil {
			return "", err
		}
		next := filepath.FromSlash(strings.TrimSuffix(answer, "\n"))
		if !filepath.IsAbs(next) {
			next = filepath.Join(folder, next)
		}
		folder = next
	}
	return filepath.Join(folder, "objects"), nil
}
