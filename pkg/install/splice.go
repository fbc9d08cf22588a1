package install

import (
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/text"
)

// A Splice is the JSON line for one block and one file.
type Splice struct {
	jsonl.Header
	Product      string   `json:"product"`
	Path         *string  `json:"path"`
	Action       Action   `json:"action"`
	Written      bool     `json:"written"`
	FromVersion  *int     `json:"from_version"`
	ToVersion    *int     `json:"to_version"`
	Text         string   `json:"text"`
	Diff         string   `json:"diff"`
	Approval     *string  `json:"approval"`
	Alternatives []string `json:"alternatives"`
	Warnings     []string `json:"warnings"`
}

// Splices returns the plan's lines. A plan that is refused has no approval.
func (p *Plan) Splices() []Splice {
	var token string
	if len(p.files) > 0 && p.Refusal() == nil {
		token = p.Token()
	}
	splices := make([]Splice, len(p.steps))
	for i, s := range p.steps {
		splices[i] = s.line(token)
	}
	return splices
}

func (s *step) line(token string) Splice {
	line := Splice{
		Header: jsonl.Header{Type: "splice", V: 1}, Product: s.Product, Path: orNull(s.places[0].Path), Action: s.action,
		Written: s.diff != "" && s.file.written, Text: s.text(), Diff: s.diff, Approval: orNull(token), Warnings: s.warnings,
	}
	if s.old != nil {
		line.FromVersion = orNull(s.old.Version)
	}
	if s.Block != nil {
		line.ToVersion = orNull(s.Block.Version())
	}
	for _, place := range s.places {
		line.Alternatives = append(line.Alternatives, place.Alternatives...)
	}
	line.Alternatives = slices.Compact(line.Alternatives)
	return line
}

func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// Summary says in one line what happens, or has happened.
func (s Splice) Summary(style text.Style) string {
	subject := s.Product + versionOf(s.ToVersion)
	switch {
	case s.Action == manual:
		return style.Yellow("by hand") + "  " + subject + "\n"
	case s.Action == unchanged && s.ToVersion == nil:
		return fmt.Sprintf("%s  no %s block in %s\n", style.Green("unchanged"), subject, text.Escape(*s.Path))
	case s.Action == remove:
		subject += versionOf(s.FromVersion)
	case s.Action == replace:
		subject = s.Product + versionOf(s.FromVersion) + " with" + versionOf(s.ToVersion)
	}
	words := wording[s.Action]
	verb := style.Yellow("would " + string(s.Action))
	if s.Written || s.Action == unchanged {
		verb = style.Green(words.past)
	}
	return fmt.Sprintf("%s  %s %s %s\n", verb, subject, words.link, text.Escape(*s.Path))
}

var wording = map[Action]struct{ past, link string }{
	create: {"created", "in"}, appendTo: {"appended", "to"}, replace: {"replaced", "in"}, remove: {"removed", "from"}, unchanged: {"unchanged", "in"},
}

func versionOf(n *int) string {
	if n == nil {
		return ""
	}
	return fmt.Sprintf(" v%d", *n)
}

// Render is Summary, followed by all that a person needs to decide: the diff, the exact block and the warnings.
func (s Splice) Render(style text.Style) string {
	var b strings.Builder
	b.WriteString(s.Summary(style) + renderDiff(s.Diff, style))
	undecided := s.Diff != "" && !s.Written
	if s.Action == replace && undecided { // Its diff shows only a part of the block.
		fmt.Fprintln(&b, style.Bold("The block will read:"))
	}
	if s.Action == replace && undecided || s.Action == manual {
		for line := range strings.Lines(s.Text) {
			fmt.Fprintln(&b, visible(line))
		}
	}
	for _, warning := range s.Warnings {
		fmt.Fprintln(&b, style.Yellow("warning:"), text.Escape(warning))
	}
	if undecided && s.Action != remove {
		for _, path := range s.Alternatives {
			fmt.Fprintln(&b, style.Dim("The other --scope would use "+text.Escape(path)))
		}
	}
	return b.String()
}

func renderDiff(diff string, style text.Style) string {
	var b strings.Builder
	for i, line := range slices.Collect(strings.Lines(diff)) {
		switch line = visible(line); {
		case i < 2 || strings.HasPrefix(line, "@"):
			line = style.Dim(line)
		case strings.HasPrefix(line, "+"):
			line = style.Green(line)
		case strings.HasPrefix(line, "-"):
			line = style.Red(line)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// visible drops the line end, and escapes control characters other than tabs.
func visible(line string) string {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
	for i, part := range parts {
		parts[i] = text.Escape(part)
	}
	return strings.Join(parts, "\t")
}
