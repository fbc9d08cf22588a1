// Package coherence turns fingerprint lines into verdicts. It does no I/O.
//
// A verdict says how copies differ, never which is right. What was not checked
// never counts as agreeing.
package coherence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/jsonl"
)

// LineType is the type of a verdict line.
const LineType = "verdict"

// Status is a verdict in one word.
type Status string

// The statuses.
const (
	Coherent     Status = "coherent"
	Divergent    Status = "divergent"
	SingleSource Status = "single_source"
	Unreachable  Status = "unreachable"
	Failed       Status = "failed" // The input was unusable.
)

// Depth says how closely two sources were compared.
type Depth string

// The depths.
const (
	Count   Depth = "count"
	Summary Depth = "summary"
	Content Depth = "content"
)

func (d Depth) rank() int { return slices.Index([]Depth{Count, Summary, Content}, d) }

// A Verdict is the finding on one object.
type Verdict struct {
	jsonl.Header
	Object string `json:"object"`
	Status Status `json:"status"`
	// Complete is false while a source is unchecked.
	Complete  bool      `json:"complete"`
	CheckedAt time.Time `json:"checked_at"`
	// Since is when this state began, if a history is kept.
	Since time.Time `json:"since,omitzero"`
	// Error says why the check Failed.
	Error      string      `json:"error,omitzero"`
	Sources    []Source    `json:"sources"`
	Basis      Basis       `json:"basis"`
	Divergence *Divergence `json:"divergence"`
	Warnings   []string    `json:"warnings"`

	// Passed says that it is Coherent, and as complete and deep as was asked.
	Passed bool `json:"-"`
}

// A Source is what a verdict keeps of a fingerprint line.
type Source struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	Reachable bool      `json:"reachable"`
	Error     *string   `json:"error"`
	fingerprint.About
	Fingerprint *fingerprint.Fingerprint `json:"fingerprint"`
}

// Basis says what a verdict rests on.
type Basis struct {
	// Depth is that of the weakest comparison, and nil if there was none.
	Depth     *Depth             `json:"depth"`
	Unchecked []string           `json:"unchecked"`
	Rules     *fingerprint.Rules `json:"rules"`
}

// A Divergence says how sources differ. Its lists are sorted.
type Divergence struct {
	Counts        map[string]int64 `json:"count_diff"`
	Disagreements []string         `json:"disagreements"`
	// Groups are the full sources that agree with each other.
	Groups [][]string `json:"groups"`
	// OnlyIn has, for each full source, the ids that another has fewer times.
	OnlyIn        map[string][]string `json:"only_in"`
	Changed       []string            `json:"changed"`
	Fields        []string            `json:"fields"`
	ChangedFields map[string][]string `json:"changed_fields,omitzero"`
	NamedAll      bool                `json:"named_all"`
}

// Failure returns the verdict of a check whose input could not be used.
func Failure(cause error, now time.Time) *Verdict {
	v := newVerdict(fingerprint.DefaultObject, now)
	v.Status, v.Error = Failed, cause.Error()
	return v
}

func newVerdict(object string, now time.Time) *Verdict {
	return &Verdict{Header: jsonl.Header{Type: LineType, V: 1}, Object: object, CheckedAt: now.UTC().Truncate(time.Second)}
}

// State returns a text that is equal for two verdicts if they have one status,
// and the same sources differ or are unchecked.
func (v *Verdict) State() string {
	d := cmp.Or(v.Divergence, &Divergence{})
	var pairs []string
	for _, disagreement := range d.Disagreements {
		pairs = append(pairs, disagreement[:max(0, strings.LastIndex(disagreement, ": "))])
	}
	return fmt.Sprintf("%s %q %q %q", v.Status, d.Groups, slices.Compact(pairs), slices.Sorted(slices.Values(v.Basis.Unchecked)))
}

func (v *Verdict) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(v.Warnings, warning) {
		v.Warnings = append(v.Warnings, warning)
	}
}
