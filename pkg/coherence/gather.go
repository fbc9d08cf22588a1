package coherence

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/text"
)

// gather returns a line for each source that an object has or should have had,
// under a name of its own.
func gather(lines []*line, options Options) ([]*line, error) {
	for _, l := range lines {
		if age := options.Now.Sub(l.CheckedAt); l.Reachable && options.MaxAge > 0 && age.Abs() > options.MaxAge {
			l.Fail(fmt.Sprintf("its fingerprint is dated %s, which is not within --max-age %s",
				l.CheckedAt.UTC().Format("2006-01-02 15:04:05 UTC"), options.MaxAge))
		}
	}
	sources, err := addShards(lines)
	if err != nil {
		return nil, err
	}
	for _, name := range lostPeers(sources) {
		sources = append(sources, standIn(name, "its fingerprint never came; the pipe may have broken"))
	}
	if short := options.Expect - len(sources); short > 0 {
		sources = append(sources, standIn(text.Count(short, "missing source"),
			fmt.Sprintf("--expect is %d, and only %d came; a command before the pipe may have failed", options.Expect, len(sources))))
	}
	taken := map[string]bool{}
	for _, l := range sources {
		l.Name = fingerprint.UniqueName(l.Name, taken)
	}
	return sources, nil
}

func standIn(name, cause string) *line {
	l := &line{Name: name, Kind: "unknown"}
	l.Fail(cause)
	return l
}

// lostPeers returns the names that lines announce and that have no line. Two
// lines with one name and the same peers show two calls, each of which owes a
// line for every peer.
func lostPeers(sources []*line) (lost []string) {
	type call struct{ peers, name string }
	calls, came, owed := map[call]int{}, map[string]int{}, map[string]int{}
	for _, l := range sources {
		c := call{strings.Join(l.Peers, "\x00"), l.Name}
		calls[c]++
		came[l.Name]++
		for _, peer := range l.Peers {
			owed[peer] = max(owed[peer], calls[c])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(owed)) {
		for range owed[name] - came[name] {
			lost = append(lost, name)
		}
	}
	return lost
}
