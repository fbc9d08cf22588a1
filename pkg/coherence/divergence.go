package coherence

import (
	"maps"
	"slices"

	"seedpipe/pkg/fingerprint"
)

// findings are what the comparisons of all groups of sources come to.
type findings struct {
	onlyIn  map[string]map[id]bool
	changed map[id][]string // with the fields, where record lines told them
	fields  []string
	// lacking are the fields that a source has no value of, and pervasive those
	// that differ where every record does, or too many to name.
	lacking, pervasive []string

	detailed      bool // Record lines were compared.
	unnamed       bool // Two full sources differ in records that are not known.
	fieldsUnknown bool // A record changed in fields that are not known.
	capped        bool // A list was cut at the limit.
}

// explain fills in the divergence, and the hints that go with it.
func (v *Verdict) explain(reached, full []*line, disagreements []disagreement, limit int) {
	groups := groupsOf(full)
	f := &findings{onlyIn: map[string]map[id]bool{}, changed: map[id][]string{}}
	for _, l := range full {
		f.onlyIn[l.Name] = map[id]bool{}
	}
	for i, a := range groups {
		for _, b := range groups[i+1:] {
			f.add(a, b)
		}
	}
	list := func(items []string) []string {
		slices.Sort(items)
		if limit > 0 && len(items) > limit {
			f.capped = true
			return items[:limit]
		}
		return items
	}

	d := &Divergence{Counts: map[string]int64{}, OnlyIn: map[string][]string{}}
	for _, l := range reached {
		d.Counts[l.Name] = l.Fingerprint.Count
	}
	// Not capped: the state of a history rests on them, and there are few.
	for _, disagreement := range disagreements {
		d.Disagreements = append(d.Disagreements, disagreement.String())
	}
	slices.Sort(d.Disagreements)
	for _, group := range groups {
		d.Groups = append(d.Groups, namesOf(group))
	}
	for name, ids := range f.onlyIn {
		d.OnlyIn[name] = list(shown(ids))
	}
	d.Changed, d.Fields = list(shown(f.changed)), list(sortedSet(f.fields))
	if f.detailed {
		d.ChangedFields = map[string][]string{}
		for _, key := range d.Changed {
			d.ChangedFields[key] = sortedSet(f.changed[id{shown: key}])
		}
	}
	withSummary := slices.ContainsFunc(disagreements, func(d disagreement) bool { return !d.a.IsFull() || !d.b.IsFull() })
	d.NamedAll = !f.unnamed && !f.capped && !withSummary
	v.Divergence = d
	v.hint(f, full, withSummary)
}

func groupsOf(full []*line) (groups [][]*line) {
	for _, l := range full {
		at := slices.IndexFunc(groups, func(group []*line) bool {
			_, members := comparePair(group[0].Fingerprint, l.Fingerprint)
			return members == nil
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], l)
	}
	return groups
}

// add enters how two groups of agreeing sources differ.
func (f *findings) add(a, b []*line) {
	found, named := differences(a, b)
	f.unnamed = f.unnamed || !named
	x, y := a[0].Fingerprint, b[0].Fingerprint
	sameIDs := x.Count == y.Count && *x.IDSet == *y.IDSet
	var changed int64
	for _, d := range found {
		f.detailed = f.detailed || d.fields != nil
		if d.onlyA > 0 && d.onlyB > 0 {
			changed++
			f.changed[d.id] = append(f.changed[d.id], d.fields...)
			f.fields = append(f.fields, d.fields...)
			f.fieldsUnknown = f.fieldsUnknown || d.fields == nil && !sameIDs
		}
		var holders []*line
		if d.onlyA > d.onlyB {
			holders = a
		} else if d.onlyB > d.onlyA {
			holders = b
		}
		for _, l := range holders {
			f.onlyIn[l.Name][d.id] = true
		}
	}
	if x.Count > 0 && y.Count > 0 {
		f.addFields(x, y, sameIDs, !named || changed == x.Count)
	}
}

// addFields enters what the fields' own hashes tell. A record that one side lacks
// changes all of them, so most are of use only between equal sets of ids.
func (f *findings) addFields(x, y *fingerprint.Fingerprint, sameIDs, pervasive bool) {
	for _, name := range fieldsOf(x, y) {
		switch p, q := x.Fields[name], y.Fields[name]; {
		case (p.Count == 0) != (q.Count == 0):
			f.fields, f.lacking = append(f.fields, name), append(f.lacking, name)
		case sameIDs && p.Hash != q.Hash:
			if f.fields = append(f.fields, name); pervasive {
				f.pervasive = append(f.pervasive, name)
			}
		}
	}
}

func fieldsOf(fingerprints ...*fingerprint.Fingerprint) (names []string) {
	for _, f := range fingerprints {
		names = slices.AppendSeq(names, maps.Keys(f.Fields))
	}
	return sortedSet(names)
}

func shown[V any](ids map[id]V) []string {
	keys := make([]string, 0, len(ids))
	for key := range ids {
		keys = append(keys, key.shown)
	}
	return keys
}

func namesOf(lines []*line) (names []string) {
	for _, l := range lines {
		names = append(names, l.Name)
	}
	return names
}
