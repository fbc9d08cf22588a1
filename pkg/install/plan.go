// Package install plans the splices of blocks into instructions files, and carries a plan out.
//
// A plan is made without writing or locking anything. Its token stands for the blocks, the paths and the files' bytes,
// so a person's approval of one plan cannot be spent on another.
package install

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/block"
	"seedpipe/pkg/client"
	"seedpipe/pkg/safefile"
)

// A Request asks that a product's block be in some places, or gone from them.
type Request struct {
	Product   string
	Block     *block.Block // nil to remove it
	Places    []client.Place
	Downgrade bool // a newer version may be replaced
}

// A Plan is what some requests would do to the files as they are now.
type Plan struct {
	requests []Request
	steps    []*step
	files    []*file
}

// A file is an instructions file, however many paths lead to it.
type file struct {
	old     *safefile.Snapshot
	content []byte // after the steps so far
	written bool
}

func (f *file) changes() bool { return !bytes.Equal(f.content, f.old.Content) }

// Make reads the files and plans the requests, which are for different products.
func Make(requests []Request) (*Plan, error) {
	p := &Plan{requests: requests}
	for _, r := range requests {
		for _, place := range r.Places {
			if err := p.add(r, place); err != nil {
				return nil, err
			}
		}
	}
	for _, s := range p.steps {
		if err := s.checkLoading(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Plan) add(r Request, place client.Place) error {
	f, err := p.open(place.Path)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(p.steps, func(s *step) bool { return s.file == f && s.Product == r.Product }); i >= 0 {
		p.steps[i].places = append(p.steps[i].places, place)
		return nil
	}
	s := &step{Request: r, file: f, places: []client.Place{place}}
	p.steps = append(p.steps, s)
	return locate(place.Path, s.splice())
}

// open returns nil for a place that is no file.
func (p *Plan) open(path string) (*file, error) {
	if path == "" {
		return nil, nil
	}
	old, err := safefile.Read(path)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.old.SameFile(old) }); i >= 0 {
		return p.files[i], nil
	}
	f := &file{old: old, content: old.Content}
	p.files = append(p.files, f)
	return f, nil
}

// locate puts the file's name before an error of package block.
func locate(path string, err error) error {
	if e, ok := errors.AsType[*block.LineError](err); ok {
		return fmt.Errorf("%s:%d: %s", path, e.Line, e.Message)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Paths returns the files that the plan has read, resolved.
func (p *Plan) Paths() []string { return paths(p.files) }

func paths(files []*file) []string {
	all := make([]string, len(files))
	for i, f := range files {
		all[i] = f.old.Path
	}
	return all
}

// Written reports whether any file has been written.
func (p *Plan) Written() bool {
	return slices.ContainsFunc(p.files, func(f *file) bool { return f.written })
}

// Pending reports whether a file has yet to be written.
func (p *Plan) Pending() bool { return len(p.pending()) > 0 }

func (p *Plan) pending() []*file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return f.written || !f.changes() })
}

// ErrNewer marks the refusal to replace a newer block.
var ErrNewer = errors.New("pass --downgrade to replace it")

// Refusal says why the plan cannot be carried out, whoever approves it.
func (p *Plan) Refusal() error {
	var errs []error
	for _, s := range p.steps {
		if s.downgrades() && !s.Downgrade {
			errs = append(errs, fmt.Errorf("%s:%d: %s v%d is installed, which is newer than v%d: %w",
				s.places[0].Path, s.old.Line, s.Product, s.old.Version, s.Block.Version(), ErrNewer))
		}
	}
	for _, f := range p.pending() {
		errs = append(errs, f.old.CheckWritable())
	}
	return errors.Join(errs...)
}

// Manual says what is left for the user to do in a client's settings, if anything.
func (p *Plan) Manual() error {
	var errs []error
	for _, s := range p.steps {
		if s.action == manual {
			errs = append(errs, errors.New(s.byHand()))
		}
	}
	return errors.Join(errs...)
}

// Token returns the approval for this plan and no other. The order in which files were named does not matter.
func (p *Plan) Token() string {
	var parts []string
	for _, s := range p.steps {
		if f := s.file; f != nil {
			parts = append(parts, fmt.Sprintf("%q %q %q %t %x %x",
				s.Product, s.text(), f.old.Path, f.old.Exists(), sha256.Sum256(f.old.Content), sha256.Sum256(f.content)))
		}
	}
	slices.Sort(parts)
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
}
