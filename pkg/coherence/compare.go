package coherence

import (
	"fmt"

	"seedpipe/pkg/fingerprint"
)

// A disagreement is one member in which two fingerprints differ.
type disagreement struct {
	a, b   *line
	member string
}

func (d disagreement) String() string {
	return fmt.Sprintf("%s vs %s: %s differs", d.a.Name, d.b.Name, d.member)
}

// compare sets the verdict's depth. It tries every pair, because two sources can
// each agree with a third one's count and still differ.
func (v *Verdict) compare(reached []*line) (found []disagreement) {
	for i, a := range reached {
		for _, b := range reached[i+1:] {
			depth, members := comparePair(a.Fingerprint, b.Fingerprint)
			if v.Basis.Depth == nil || depth.rank() < v.Basis.Depth.rank() {
				v.Basis.Depth = &depth
			}
			for _, member := range members {
				found = append(found, disagreement{a, b, member})
			}
		}
	}
	return found
}

// comparePair compares like with like, and returns the members that differ.
func comparePair(a, b *fingerprint.Fingerprint) (depth Depth, members []string) {
	if a.Count != b.Count {
		members = append(members, "record_count")
	}
	if a.Flavour == fingerprint.Full && b.Flavour == fingerprint.Full {
		switch {
		case members != nil:
		case *a.IDSet != *b.IDSet:
			members = append(members, "id_set_hash")
		case *a.Content != *b.Content:
			members = append(members, "content_hash")
		}
		return Content, members
	}
	depth = Count
	// A server's idea of its latest record is not ours.
	if a.Flavour == b.Flavour && a.LatestID != "" && b.LatestID != "" {
		if depth = Summary; a.LatestID != b.LatestID {
			members = append(members, "latest_id")
		}
	}
	if a.Categories != nil && b.Categories != nil {
		if depth = Summary; *a.Categories != *b.Categories {
			members = append(members, "categories_hash")
		}
	}
	return depth, members
}
