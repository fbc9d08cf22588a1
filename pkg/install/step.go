package install

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"seedpipe/pkg/block"
	"seedpipe/pkg/client"
)

// An Action is what a splice does to a file.
type Action string

const (
	create    Action = "create"
	appendTo  Action = "append"
	replace   Action = "replace"
	remove    Action = "remove"
	unchanged Action = "unchanged"
	manual    Action = "manual" // The client keeps a setting, which only the user can edit.
)

// A step is one request in one file.
type step struct {
	Request
	file   *file          // nil for a manual step
	places []client.Place // those of the request that lead to the file

	action   Action
	old      *block.Installed
	diff     string
	warnings []string
}

// splice applies the step to its file's planned content.
func (s *step) splice() (err error) {
	if s.file == nil {
		s.action = manual
		return nil
	}
	before := s.file.content
	isNew := !s.file.old.Exists() && len(before) == 0
	switch {
	case s.Block == nil:
		s.file.content, s.old, err = block.Remove(before, s.Product)
	case isNew:
		s.file.content, s.old, err = block.Install([]byte(s.places[0].Header()), *s.Block)
	default:
		s.file.content, s.old, err = block.Install(before, *s.Block)
	}
	if err != nil {
		return err
	}
	from := s.file.old.Path
	switch {
	case bytes.Equal(before, s.file.content):
		s.action = unchanged
		return nil
	case s.Block == nil:
		s.action = remove
	case s.old != nil:
		s.action = replace
	case isNew:
		s.action, from = create, "/dev/null"
	default:
		s.action = appendTo
	}
	s.checkVersion()
	edits := udiff.Lines(string(before), string(s.file.content))
	s.diff, err = udiff.ToUnified(from, s.file.old.Path, string(before), edits, udiff.DefaultContextLines)
	return err
}

func (s *step) downgrades() bool { return s.action == replace && s.old.Version > s.Block.Version() }

func (s *step) checkVersion() {
	switch {
	case s.downgrades():
		s.warn(fmt.Sprintf("the installed v%d is newer than v%d", s.old.Version, s.Block.Version()))
	case s.action == replace && s.old.Version == s.Block.Version():
		s.warn(fmt.Sprintf("the installed block has the same version, v%d, but other text: edits between its markers are replaced", s.old.Version))
	}
}

// checkLoading runs when all steps are spliced, since a later one can move this one's block.
func (s *step) checkLoading() error {
	if s.file == nil || s.Block == nil {
		return nil
	}
	now, err := block.Find(s.file.content, s.Product)
	if err != nil {
		return locate(s.places[0].Path, err)
	}
	if now == nil {
		return fmt.Errorf("%s: another block would hide that of %s: install them one at a time", s.places[0].Path, s.Product)
	}
	for _, place := range s.places {
		for _, warning := range place.Warnings(s.file.content, now.End, !s.file.old.Exists()) {
			s.warn(warning)
		}
	}
	return nil
}

func (s *step) warn(warning string) {
	if !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// text returns the block that goes in, or the one that comes out.
func (s *step) text() string {
	switch {
	case s.Block != nil:
		return s.Block.Text()
	case s.old != nil:
		return s.old.Text()
	}
	return ""
}

func (s *step) byHand() string {
	place := s.places[0]
	task := fmt.Sprintf("paste the %s block there", s.Product)
	if s.Block == nil {
		task = fmt.Sprintf("delete the %s block there", s.Product)
	}
	for _, path := range place.Alternatives {
		task += ", or use --scope project for " + path
	}
	return fmt.Sprintf("%s keeps user-level rules in its settings, not in a file: %s", place.Client, task)
}
