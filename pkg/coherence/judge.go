package coherence

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seedpipe/pkg/fingerprint"
)

// DefaultLimit is the usual cap on a verdict's lists.
const DefaultLimit = 1000

// Options say what is asked of every object. Only Now is needed.
type Options struct {
	Now time.Time
	// Expect is the fewest sources, and MaxAge the age of the oldest line.
	Expect int
	MaxAge time.Duration
	// Require is the weakest comparison that passes.
	Require Depth
	// AllowUnchecked names the sources without which a verdict can still pass.
	AllowUnchecked []string
	// Limit caps each list, unless it is 0.
	Limit int
}

// Judge returns a verdict on each object that the lines mention, in that order.
// It fails if fingerprints were made under rules that keep them from comparing.
// It may change the lines.
func Judge(lines []*fingerprint.Line, options Options) ([]*Verdict, error) {
	var verdicts []*Verdict
	for _, object := range objectsOf(lines) {
		own := slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return l.Object != object })
		v, err := judge(object, own, options)
		if err != nil {
			if object != fingerprint.DefaultObject {
				err = fmt.Errorf("object %s: %w", object, err)
			}
			return nil, err
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

type line = fingerprint.Line

func objectsOf(lines []*line) (objects []string) {
	seen := map[string]bool{}
	for _, l := range lines {
		for _, object := range append(slices.Clone(l.Objects), l.Object) {
			if !seen[object] {
				seen[object], objects = true, append(objects, object)
			}
		}
	}
	return objects
}

func judge(object string, lines []*line, options Options) (*Verdict, error) {
	sources, err := gather(lines, options)
	if err != nil {
		return nil, err
	}
	v := newVerdict(object, options.Now)
	reached := v.list(sources)
	// From here on, the order in which the sources were given has no say.
	slices.SortFunc(reached, func(a, b *line) int { return strings.Compare(a.Name, b.Name) })
	full := slices.DeleteFunc(slices.Clone(reached), func(l *line) bool { return !l.IsFull() })
	if v.Basis.Rules, err = commonRules(full); err != nil {
		return nil, err
	}
	if err := fingerprint.CheckFields(full); err != nil {
		return nil, err
	}

	disagreements := v.compare(reached)
	switch {
	case len(reached) == 0:
		v.Status = Unreachable
	case len(reached) == 1:
		v.Status = SingleSource
		v.warnf("only 1 reachable source, so nothing was compared")
	case len(disagreements) == 0:
		v.Status = Coherent
	default:
		v.Status = Divergent
	}
	v.warnOfSources(sources, reached, full)
	if v.Status == Divergent {
		v.explain(reached, full, disagreements, options.Limit)
	}
	v.Passed = v.Status == Coherent && v.Basis.Depth.rank() >= options.Require.rank() &&
		!slices.ContainsFunc(v.Basis.Unchecked, func(name string) bool { return !slices.Contains(options.AllowUnchecked, name) })
	return v, nil
}

// list enters the sources in the verdict, and returns those that were reached.
func (v *Verdict) list(sources []*line) (reached []*line) {
	for _, l := range sources {
		s := Source{Name: l.Name, Kind: l.Kind, CheckedAt: l.CheckedAt, Reachable: l.Reachable, Error: l.Error, About: l.About}
		if l.Reachable {
			s.Fingerprint = new(*l.Fingerprint)
			s.Fingerprint.Sketch = nil
			reached = append(reached, l)
		} else {
			v.Basis.Unchecked = append(v.Basis.Unchecked, l.Name)
			v.warnf("UNCHECKED: %s was not read (%s); not checked is not coherent", l.Name, *l.Error)
		}
		v.Sources = append(v.Sources, s)
	}
	if len(sources) == 0 {
		v.warnf("UNCHECKED: %s has no source, or none of its lines came; not checked is not coherent", v.Object)
	}
	slices.Sort(v.Basis.Unchecked)
	v.Complete = len(sources) > 0 && len(reached) == len(sources)
	return reached
}

// commonRules returns the rules of full fingerprints, or nil if there are none.
func commonRules(full []*line) (*fingerprint.Rules, error) {
	if len(full) == 0 {
		return nil, nil
	}
	first := full[max(0, slices.IndexFunc(full, func(l *line) bool { return l.Fingerprint.Count > 0 }))]
	for _, l := range full {
		if mismatches := fingerprint.Mismatches(*first.Rules, *l.Rules, l.Fingerprint.Count > 0); len(mismatches) > 0 {
			return nil, refusal(first.Name, l.Name, mismatches)
		}
	}
	rules := *first.Rules
	rules.Rename = nil
	return &rules, nil
}

func refusal(a, b string, mismatches []fingerprint.Mismatch) error {
	var flags, ofA, ofB []string
	for _, m := range mismatches {
		flags, ofA, ofB = append(flags, m.Flag), append(ofA, m.A), append(ofB, m.B)
	}
	message := fmt.Sprintf("cannot compare fingerprints made under different rules: %s with %s, and %s with %s; give fprint the same %s for both",
		a, strings.Join(ofA, " and "), b, strings.Join(ofB, " and "), strings.Join(flags, " and "))
	if slices.Contains(flags, "--key") {
		message += ", with --rename OLD=NEW if the key has two names"
	}
	return errors.New(message)
}
