package fingerprint

import (
	"cmp"
	"slices"

	"seedpipe/pkg/record"
)

// A Result is what the Builders of one source found.
type Result struct {
	*Fingerprint
	// Key is the job's, or else the one that the records showed.
	Key    []string
	Damage Damage
}

// Finish adds up the Builders of one Job, of which there is at least one.
// declared are the field names that the source has even without a record.
func Finish(builders []*Builder, declared []string) (Result, error) {
	job := builders[0].job
	r := Result{Fingerprint: Empty(), Key: job.Rules.Key}
	var keyed *Builder
	seen := map[string]bool{}
	for _, b := range builders {
		if b.key != nil {
			if keyed = cmp.Or(keyed, b); b.key[0] != keyed.key[0] {
				return r, b.keyPlace.Wrap(twoKeys(b.key, keyed.key, keyed.keyPlace))
			}
			r.Key = b.key
		}
		for _, s := range b.slots {
			seen[s.name] = true
		}
		r.Merge(b.fingerprint())
		r.Damage.add(b.damage.Count, b.damage.First...)
	}
	if len(seen) > record.MaxNames {
		return r, record.Place{File: keyed.keyPlace.File}.Wrap(record.ErrTooManyNames)
	}
	naming := record.Naming{Rename: job.Rules.Rename, Exact: job.Rules.Exact}
	for _, name := range declared {
		seen[naming.Fold(naming.Renamed(name))] = true
	}
	// A chosen field that is always null is listed, to tell it from a misspelt one.
	for _, name := range job.Rules.Fields {
		if _, listed := r.Fields[name]; seen[name] && !listed {
			r.Fields[name] = Field{}
		}
	}
	if job.NoSketch {
		r.LatestID = ""
	}
	return r, nil
}

func (b *Builder) fingerprint() *Fingerprint {
	b.sums.LatestTimestamp, b.sums.LatestID = ShowKey(b.latestTime), ShowKey(b.latest)
	for _, s := range b.slots {
		if s.count == 0 {
			continue
		}
		field := Field{Count: s.count, Hash: s.sum}
		for kind := record.Text; kind <= record.JSON; kind++ {
			if s.kinds&(1<<kind) != 0 {
				field.Types = append(field.Types, kind.String())
			}
		}
		b.sums.Fields[s.name] = field
	}
	return &b.sums
}

// Damage tells of the compared values that were repaired on reading.
type Damage struct {
	Count int64
	// First are the first few by id.
	First []Repair
}

// A Repair names a repaired value.
type Repair struct {
	ID, Field string
}

func (d *Damage) add(count int64, repairs ...Repair) {
	const most = 10
	d.Count += count
	d.First = append(d.First, repairs...)
	slices.SortFunc(d.First, func(a, b Repair) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Field, b.Field)) })
	d.First = d.First[:min(most, len(d.First))]
}
