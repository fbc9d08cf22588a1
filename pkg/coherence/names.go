package coherence

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/sketch"
)

// An id is a key as it is shown. Long keys that are shown alike differ in hash.
type id struct {
	shown string
	hash  uint64
}

// A difference is how the records with one key differ between two sources.
type difference struct {
	id
	// onlyA and onlyB count each side's records that have no equal on the other.
	onlyA, onlyB int
	// fields is nil unless the difference was found in record lines.
	fields []string
}

// differences returns all that sets two groups of agreeing sources apart, or
// false if their lines cannot tell.
func differences(a, b []*line) ([]difference, bool) {
	hasRecords := func(l *line) bool { return l.Records != nil }
	if i, j := slices.IndexFunc(a, hasRecords), slices.IndexFunc(b, hasRecords); i >= 0 && j >= 0 {
		return fromRecords(a[i].Records, b[j].Records), true
	}
	hasSketch := func(l *line) bool { return l.Fingerprint.Sketch != nil }
	if i, j := slices.IndexFunc(a, hasSketch), slices.IndexFunc(b, hasSketch); i >= 0 && j >= 0 {
		return fromSketches(a[i].Fingerprint, b[j].Fingerprint)
	}
	return nil, false
}

// fromSketches trusts the sketches only if they account for the whole difference
// between the hashes.
func fromSketches(a, b *fingerprint.Fingerprint) ([]difference, bool) {
	entries, ok := sketch.Diff(a.Sketch, b.Sketch)
	count, content, ids := b.Count, *b.Content, b.IDSet.Lo
	var found []difference
	position := map[uint64]int{}
	for _, e := range entries {
		count, ids = count+int64(e.Surplus), ids+e.KeyHash*uint64(e.Surplus)
		content.Add(fingerprint.Sum(e.Hash), int64(e.Surplus))
		ok = ok && (e.Cut || fingerprint.KeyHash(e.Key) == e.KeyHash)
		at, seen := position[e.KeyHash]
		if !seen {
			at, found = len(found), append(found, difference{id: idOf(e)})
			position[e.KeyHash] = at
		}
		if e.Surplus > 0 {
			found[at].onlyA++
		} else {
			found[at].onlyB++
		}
	}
	if !ok || count != a.Count || content != *a.Content || ids != a.IDSet.Lo {
		return nil, false
	}
	return found, true
}

func idOf(e sketch.Entry) id {
	if !e.Cut {
		return id{shown: fingerprint.ShowKey(e.Key)}
	}
	key := e.Key
	for cut := 1; cut < utf8.UTFMax && !utf8.Valid(key); cut++ { // The last character may be cut in two.
		if utf8.Valid(e.Key[:len(e.Key)-cut]) {
			key = e.Key[:len(e.Key)-cut]
		}
	}
	return id{fingerprint.ShowKey(key) + "…", e.KeyHash}
}

func byIDAndHash(a, b fingerprint.Record) int {
	if order := strings.Compare(a.ID, b.ID); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Hash.Hi, b.Hash.Hi), cmp.Compare(a.Hash.Lo, b.Hash.Lo))
}

// fromRecords walks two lists that are sorted byIDAndHash.
func fromRecords(a, b []fingerprint.Record) (found []difference) {
	var onlyA, onlyB []fingerprint.Record // with the key at hand
	flush := func() {
		if both := slices.Concat(onlyA, onlyB); len(both) > 0 {
			found = append(found, difference{id{shown: both[0].ID}, len(onlyA), len(onlyB), changedFields(onlyA, onlyB)})
		}
		onlyA, onlyB = onlyA[:0], onlyB[:0]
	}
	for key := ""; len(a) > 0 || len(b) > 0; {
		rest, only := &a, &onlyA
		switch {
		case len(a) > 0 && len(b) > 0 && a[0].Hash == b[0].Hash:
			a, b = a[1:], b[1:]
			continue
		case len(a) == 0 || len(b) > 0 && byIDAndHash(b[0], a[0]) < 0:
			rest, only = &b, &onlyB
		}
		if next := (*rest)[0].ID; next != key {
			flush()
			key = next
		}
		*only, *rest = append(*only, (*rest)[0]), (*rest)[1:]
	}
	flush()
	return found
}

// changedFields returns the fields with a value that only one side has.
func changedFields(a, b []fingerprint.Record) []string {
	fields := []string{}
	if len(a) == 0 || len(b) == 0 {
		return fields
	}
	type value struct {
		name string
		hash uint32
	}
	sides := map[value]int{}
	for side, records := range [][]fingerprint.Record{a, b} {
		for _, rec := range records {
			for i, name := range rec.Names {
				sides[value{name, rec.Values[i]}] |= 1 << side
			}
		}
	}
	for v, in := range sides {
		if in != 0b11 {
			fields = append(fields, v.name)
		}
	}
	return sortedSet(fields)
}
