package fingerprint

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/text"
)

// DefaultObject is the object of sources that are named on the command line.
const DefaultObject = "default"

// LineType is the type of a fingerprint line.
const LineType = "fingerprint"

// A Line reports on one source, reachable or not.
type Line struct {
	jsonl.Header
	Object string `json:"object"`
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	// Peers and Objects say what else the call covered, so that a loss shows.
	Peers     []string  `json:"peers"`
	Objects   []string  `json:"objects"`
	Shard     Shard     `json:"shard,omitzero"`
	CheckedAt time.Time `json:"checked_at"`
	// Fingerprint is set if Reachable, and Error if not.
	Reachable bool    `json:"reachable"`
	Error     *string `json:"error"`
	About
	Rules       *Rules       `json:"rules"`
	Warnings    []string     `json:"warnings"`
	Fingerprint *Fingerprint `json:"fingerprint"`

	// Records are those of the source's record lines, if all of them came.
	Records []Record `json:"-"`
}

// About is what a line says of its source besides the content.
type About struct {
	// Untyped says that every value is text, as in CSV.
	Untyped bool `json:"untyped,omitzero"`
	// Approved counts the records that were read with approved changes.
	Approved     int    `json:"approved_changes,omitzero"`
	InputSchema  string `json:"input_schema,omitzero"`
	OutputSchema string `json:"output_schema,omitzero"`
	GitHead      string `json:"git_head,omitzero"`
	GitHeadDate  string `json:"git_head_date,omitzero"`
	GitError     string `json:"git_error,omitzero"`
}

// Fail marks the source as unreachable.
func (l *Line) Fail(cause string) {
	l.Reachable, l.Error, l.Fingerprint, l.Records = false, &cause, nil, nil
}

// IsFull reports whether every record of the source was read.
func (l *Line) IsFull() bool { return l.Reachable && l.Fingerprint.Flavour == Full }

func (l *Line) check() error {
	switch {
	case l.Name == "":
		return errors.New("name is missing")
	case !l.Reachable && l.Error == nil:
		l.Fail("its line gives no cause")
	case !l.Reachable:
		l.Fail(*l.Error)
	case l.Fingerprint == nil || l.Error != nil:
		return errors.New("the source is called reachable, but has an error or no fingerprint")
	case l.IsFull() && l.Rules == nil:
		return errors.New("rules is missing")
	}
	return nil
}

// CheckFields fails if the rules choose a field that none of an object's lines
// has. Under a misspelt name, any copies with the same ids would agree.
func CheckFields(lines []*Line) error {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l *Line) bool { return !l.IsFull() })
	for _, line := range lines {
		for _, name := range line.Rules.Fields {
			has := func(l *Line) bool { _, ok := l.Fingerprint.Fields[name]; return ok }
			if line.Fingerprint.Count > 0 && !slices.ContainsFunc(lines, has) {
				return fmt.Errorf("no source has the field %s, which --fields or a registry chooses", text.Quote(name))
			}
		}
	}
	return nil
}

// UniqueName returns name, or else the first of "name (2)", "name (3)" and so on
// that is not taken. It then takes it.
func UniqueName(name string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		unique = fmt.Sprintf("%s (%d)", name, n)
	}
	taken[unique] = true
	return unique
}

// A Shard is one of Count parts of a source, from 1. The zero Shard is the whole.
type Shard struct {
	Index, Count int
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// MarshalText writes INDEX/COUNT.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Shard) UnmarshalText(value []byte) error {
	index, count, _ := strings.Cut(string(value), "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 1 || i > n {
		return fmt.Errorf("%q is not a shard such as 3/8, counted from 1", value)
	}
	*s = Shard{i, n}
	return nil
}
