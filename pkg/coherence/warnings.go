package coherence

import (
	"regexp"
	"slices"
	"strings"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/text"
)

// warnOfSources adds the warnings that hold whatever the status. It also sorts
// each source's records.
func (v *Verdict) warnOfSources(sources, reached, full []*line) {
	if depth := v.Basis.Depth; depth != nil && *depth != Content {
		summaries := namesOf(slices.DeleteFunc(slices.Clone(reached), (*line).IsFull))
		compared := map[Depth]string{Count: "counts", Summary: "counts and summaries"}[*depth]
		v.warnf("PARTIAL: only %s were compared with %s, whose records were not read", compared, strings.Join(summaries, ", "))
	}
	if len(reached) > 0 && !slices.ContainsFunc(reached, func(l *line) bool { return l.Fingerprint.Count > 0 }) {
		v.warnf("EMPTY: every source that was read has 0 records")
	}
	for _, l := range sources {
		for _, warning := range l.Warnings {
			v.warnf("%s", warning)
		}
	}
	v.warnOfTypes(full)
	for _, l := range full {
		slices.SortFunc(l.Records, byIDAndHash)
		if keys := repeatedKeys(l.Records); len(keys) > 0 {
			v.warnf("REPEATED: %s has more than one record for %s: %s", l.Name, text.Count(len(keys), "key"), text.List(keys))
		}
	}
}

func repeatedKeys(sorted []fingerprint.Record) (keys []string) {
	for i := 1; i < len(sorted); i++ {
		if sorted[i].ID == sorted[i-1].ID {
			keys = append(keys, sorted[i].ID)
		}
	}
	return slices.Compact(keys)
}

func (v *Verdict) warnOfTypes(full []*line) {
	typed := slices.DeleteFunc(slices.Clone(full), func(l *line) bool { return l.Untyped })
	var fingerprints []*fingerprint.Fingerprint
	for _, l := range typed {
		fingerprints = append(fingerprints, l.Fingerprint)
	}
	for _, name := range fieldsOf(fingerprints...) {
		if number, asText := typeClash(typed, name, "number"); number != nil {
			v.warnf("TYPE: %s is a number in %s and text in %s; they agree only where the text is the number's shortest spelling",
				text.Quote(name), number.Name, asText.Name)
		}
	}
}

// typeClash finds a source in which a field has values of kind, and one with
// other kinds of values, text among them.
func typeClash(full []*line, field, kind string) (typed, asText *line) {
	for _, a := range full {
		if ofA := a.Fingerprint.Fields[field].Types; slices.Contains(ofA, kind) {
			for _, b := range full {
				if ofB := b.Fingerprint.Fields[field].Types; slices.Contains(ofB, "text") && !slices.Equal(ofA, ofB) {
					return a, b
				}
			}
		}
	}
	return nil, nil
}

// hint names the flags that would tell more of a divergence, or explain it.
func (v *Verdict) hint(f *findings, full []*line, withSummary bool) {
	switch {
	case f.unnamed && slices.ContainsFunc(full, func(l *line) bool { return l.Fingerprint.Sketch == nil }):
		v.warnf("HINT: to name the records that differ, run fprint without --no-sketch, or with --detail")
	case f.unnamed:
		v.warnf("HINT: the sketches cannot name so many differences, or surplus copies of one record; fprint --detail names them all")
	case f.fieldsUnknown:
		v.warnf("HINT: fprint --detail names the fields that changed")
	}
	if f.capped {
		v.warnf("HINT: the lists are cut short; coherent --limit 0 gives them whole")
	}
	if withSummary {
		v.warnf("HINT: a summary names no records, with --detail or without; add the server's own data as a source to get them")
	}
	v.hintAtFields(f, full)
	for _, l := range full {
		if l.Approved > 0 {
			v.warnf("HINT: %s has approved changes in %s; fprint --as-ingested reads it without them", l.Name, text.Count(l.Approved, "record"))
		}
	}
}

var timeName = regexp.MustCompile(`(?i)(_at|date|time|timestamp|created|updated|modified)$`)

// hintAtFields speaks only of differences that look like a matter of form. An
// edit to a few records is what the check is for.
func (v *Verdict) hintAtFields(f *findings, full []*line) {
	lacking, ignorable := sortedSet(f.lacking), f.pervasive
	if len(lacking) > 0 {
		v.warnf("HINT: not every source has %s; fprint --ignore %s leaves that out, and --rename OLD=NEW joins two names",
			text.List(lacking), listFlag(lacking))
	}
	var types []string
	for _, name := range v.Divergence.Fields {
		if v.Basis.Rules.Types[name] != "" || slices.Contains(lacking, name) {
			continue
		}
		kinds := []string{"json", "number", "bool"}
		if at := slices.IndexFunc(kinds, func(kind string) bool { typed, _ := typeClash(full, name, kind); return typed != nil }); at >= 0 {
			types = append(types, "--type "+shellWord(name+"="+kinds[at]))
		} else if timeName.MatchString(name) {
			types, ignorable = append(types, "--type "+shellWord(name+"=time")), append(ignorable, name)
		}
	}
	if len(types) > 0 {
		v.warnf("HINT: if the values are only written differently, fprint %s compares them by value", strings.Join(types[:min(len(types), 20)], " "))
	}
	if ignorable = sortedSet(ignorable); len(ignorable) > 0 {
		v.warnf("HINT: if it is expected to differ, fprint --ignore %s leaves that out", listFlag(ignorable))
	}
}

// listFlag returns the first names as the value of a flag that splits at commas.
func listFlag(names []string) string {
	var parts []string
	for _, name := range names[:min(len(names), 20)] {
		parts = append(parts, strings.ReplaceAll(name, ",", `\,`))
	}
	return shellWord(strings.Join(parts, ","))
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.,=:/@+-]+$`)

// shellWord quotes s where it could not be pasted into a shell.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
