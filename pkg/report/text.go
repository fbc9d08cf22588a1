// Package report words fingerprints and verdicts for people and for Prometheus.
package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"seedpipe/pkg/coherence"
	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/text"
)

// Fingerprints returns a row for each line, and then their warnings.
func Fingerprints(lines []*fingerprint.Line, style text.Style) string {
	var rows [][]string
	var warnings []string
	for _, l := range lines {
		name := l.Name
		if l.Object != fingerprint.DefaultObject {
			name = l.Object + ": " + name
		}
		if l.Shard.Count > 0 {
			name += " shard " + l.Shard.String()
		}
		rows = append(rows, sourceRow(name, l.Kind, l.Fingerprint, l.Error, l.About, style))
		for _, warning := range l.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return text.Table("", rows) + warningLines(warnings, style)
}

func sourceRow(name, kind string, f *fingerprint.Fingerprint, cause *string, about fingerprint.About, style text.Style) []string {
	row := []string{text.Escape(name), style.Dim(text.Escape(kind))}
	switch {
	case f == nil && cause != nil:
		return append(row, style.Yellow("unreachable: ")+text.Escape(*cause))
	case f == nil:
		return append(row, style.Yellow("unchecked"))
	}
	notes := []string{"summary"}
	if f.Content != nil {
		notes[0] = f.Content.String()[:12]
	}
	if f.LatestTimestamp != "" {
		notes = append(notes, "updated "+f.LatestTimestamp)
	} else if f.Flavour == fingerprint.Partial && f.LatestID != "" {
		notes = append(notes, "latest "+f.LatestID)
	}
	if about.GitHead != "" {
		notes = append(notes, fmt.Sprintf("git %.8s %.10s", about.GitHead, about.GitHeadDate))
	}
	return append(row, text.Count(f.Count, "record"), style.Dim(text.Escape(strings.Join(notes, "  "))))
}

func warningLines(warnings []string, style text.Style) string {
	var b strings.Builder
	for _, warning := range warnings {
		label, rest, ok := strings.Cut(text.Escape(warning), ":")
		switch {
		case !ok:
			b.WriteString(style.Yellow(label))
		case label == "HINT" || label == "NOTE":
			b.WriteString(style.Dim(label+":") + rest)
		default:
			b.WriteString(style.Yellow(label+":") + rest)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// Verdict returns the status, a row for each source, the ids that differ, and
// the warnings. It shows at most so many ids of each list, or all for 0.
func Verdict(v *coherence.Verdict, style text.Style, most int) string {
	var rows [][]string
	for _, s := range v.Sources {
		rows = append(rows, sourceRow(s.Name, s.Kind, s.Fingerprint, nil, s.About, style))
	}
	blocks := []string{headline(v, style) + "\n" + text.Table("  ", rows)}
	if v.Divergence != nil {
		blocks = append(blocks, divergence(v, style, most))
	}
	blocks = append(blocks, warningLines(v.Warnings, style))
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n")
}

func headline(v *coherence.Verdict, style text.Style) string {
	paint := style.Yellow
	switch {
	case v.Status == coherence.Divergent || v.Status == coherence.Failed:
		paint = style.Red
	case v.Passed:
		paint = style.Green
	}
	line := style.Bold(paint(text.Escape(string(v.Status))))
	if v.Object != fingerprint.DefaultObject {
		line = text.Escape(v.Object) + ": " + line
	}
	if lasted := v.CheckedAt.Sub(v.Since); !v.Since.IsZero() && lasted >= time.Minute {
		line += " for " + duration(lasted)
	}
	return line + ": " + text.Escape(gist(v))
}

// gist says in a few words what lies behind the status.
func gist(v *coherence.Verdict) string {
	var words string
	switch read := len(v.Sources) - len(v.Basis.Unchecked); v.Status {
	case coherence.Failed:
		return v.Error
	case coherence.Unreachable:
		return "no source could be read"
	case coherence.SingleSource:
		return "nothing to compare with"
	case coherence.Divergent:
		words = "the copies differ"
		if n := differing(v.Divergence); n > 0 && v.Divergence.NamedAll {
			words += " in " + text.Count(n, "record")
		}
	default:
		words = text.Count(read, "source") + " agree"
		if depth := v.Basis.Depth; depth != nil && *depth != coherence.Content {
			words += " by " + string(*depth)
		}
	}
	if unchecked := len(v.Basis.Unchecked); unchecked > 0 {
		words += ", with " + text.Number(unchecked) + " unchecked"
	}
	return words
}

func differing(d *coherence.Divergence) int {
	if d == nil {
		return 0
	}
	ids := slices.Clone(d.Changed)
	for _, only := range d.OnlyIn {
		ids = append(ids, only...)
	}
	slices.Sort(ids)
	return len(slices.Compact(ids))
}

func duration(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		// Rounded, because a daily check starts a second early as often as late.
		return text.Count(int64((d+time.Hour)/(24*time.Hour)), "day")
	case d >= 2*time.Hour:
		return text.Count(int64((d+time.Minute)/time.Hour), "hour")
	}
	return text.Count(int64(d/time.Minute), "minute")
}

func divergence(v *coherence.Verdict, style text.Style, most int) string {
	d := v.Divergence
	var b strings.Builder
	bound := "at least "
	if d.NamedAll {
		bound = ""
	}
	section := func(title string, ids []string, fields map[string][]string) {
		if len(ids) == 0 {
			return
		}
		var rows [][]string
		for i, id := range ids {
			if i == most && most > 0 {
				rows = append(rows, []string{style.Dim("and " + text.Number(len(ids)-i) + " more; --limit 0 shows all")})
				break
			}
			rows = append(rows, []string{showID(id), style.Dim(text.Escape(strings.Join(fields[id], ", ")))})
		}
		b.WriteString(style.Bold(text.Escape(title)) + " (" + bound + text.Number(len(ids)) + ")\n" + text.Table("  ", rows))
	}
	for _, group := range d.Groups {
		if len(group) > 0 {
			section("only in "+strings.Join(group, ", "), d.OnlyIn[group[0]], nil)
		}
	}
	section("changed", d.Changed, d.ChangedFields)
	if len(d.Fields) > 0 {
		b.WriteString(style.Bold("fields that differ") + "\n  " + text.Escape(strings.Join(d.Fields, ", ")) + "\n")
	}
	if !d.NamedAll && differing(d) == 0 || len(d.Groups) < len(d.Counts) && len(d.OnlyIn) < len(d.Counts) {
		bound = ""
		section("disagreements", d.Disagreements, nil)
	}
	return b.String()
}

// showID quotes an id that would not show where it begins and ends.
func showID(id string) string {
	if id == "" || id != strings.TrimSpace(id) {
		return `"` + text.Escape(id) + `"`
	}
	return text.Escape(id)
}

// Change returns a verdict's line in a timeline.
func Change(v *coherence.Verdict, style text.Style) string {
	shown := *v
	shown.Since, shown.Passed = time.Time{}, v.Status == coherence.Coherent && v.Complete
	line := style.Dim(v.CheckedAt.Format(time.RFC3339)) + "  " + headline(&shown, style)
	if len(v.Basis.Unchecked) > 0 {
		line += style.Dim(" (unchecked: " + text.Escape(strings.Join(v.Basis.Unchecked, ", ")) + ")")
	}
	return line + "\n"
}

// Notice returns a verdict as a chat message, the weightiest part first.
func Notice(v *coherence.Verdict) string {
	return "seedpipe, " + v.CheckedAt.Format("2006-01-02 15:04 UTC") + "\n" + strings.TrimSpace(Verdict(v, text.Style{}, 10))
}

// Composition returns the answer and its reason.
func Composition(c *coherence.Composition, style text.Style) string {
	answer := style.Red("not composable")
	if c.Composable {
		answer = style.Green("composable")
	}
	line := style.Bold(answer) + ": " + text.Escape(c.Reason) + "\n"
	if c.Adapter != nil {
		line += "  adapter needed: " + text.Escape(*c.Adapter) + "\n"
	}
	return line
}
