package coherence

import (
	"cmp"
	"fmt"
	"slices"

	"seedpipe/pkg/fingerprint"
)

// addShards replaces the shards of each name by their sum, in the first one's place.
func addShards(lines []*line) (sources []*line, err error) {
	shards := map[string][]*line{}
	for _, l := range lines {
		if l.Shard.Count > 0 {
			shards[l.Name] = append(shards[l.Name], l)
		}
		if l.Shard.Count == 0 || len(shards[l.Name]) == 1 {
			sources = append(sources, l)
		}
	}
	for i, l := range sources {
		if l.Shard.Count > 0 {
			if sources[i], err = sum(shards[l.Name]); err != nil {
				return nil, err
			}
		}
	}
	return sources, nil
}

func sum(shards []*line) (*line, error) {
	slices.SortStableFunc(shards, func(a, b *line) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	whole := new(*shards[0])
	whole.Shard, whole.Peers, whole.Warnings, whole.Approved = fingerprint.Shard{}, nil, nil, 0
	for _, l := range shards {
		whole.Peers = append(whole.Peers, l.Peers...)
		whole.Warnings = append(whole.Warnings, l.Warnings...)
		whole.Untyped, whole.Approved = whole.Untyped || l.Untyped, whole.Approved+l.Approved
		if l.CheckedAt.Before(whole.CheckedAt) {
			whole.CheckedAt = l.CheckedAt
		}
	}
	whole.Peers = sortedSet(whole.Peers)
	if fault := shardFault(shards); fault != "" {
		whole.Fail(fault)
		return whole, nil
	}

	whole.Fingerprint, whole.Records = fingerprint.Empty(), []fingerprint.Record{}
	for _, l := range shards {
		l.Name += " shard " + l.Shard.String()
		whole.Fingerprint.Merge(l.Fingerprint)
		if whole.Records != nil && l.Records != nil {
			whole.Records = append(whole.Records, l.Records...)
		} else {
			whole.Records = nil
		}
	}
	var err error
	whole.Rules, err = commonRules(shards)
	return whole, err
}

// shardFault says why sorted shards are not a whole source, or returns "".
func shardFault(shards []*line) string {
	count := shards[0].Shard.Count
	for i, l := range shards {
		switch {
		case l.Shard.Count != count:
			return fmt.Sprintf("shards %s and %s are not of one split", shards[0].Shard, l.Shard)
		case l.Shard.Index <= i:
			return fmt.Sprintf("shard %s came twice", l.Shard)
		case l.Shard.Index > i+1:
			return fmt.Sprintf("shard %d/%d is missing", i+1, count)
		case !l.Reachable:
			return fmt.Sprintf("shard %s: %s", l.Shard, *l.Error)
		case !l.IsFull():
			return fmt.Sprintf("shard %s is a summary, and those do not add up", l.Shard)
		}
	}
	if len(shards) < count {
		return fmt.Sprintf("shard %d/%d is missing", len(shards)+1, count)
	}
	return ""
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
