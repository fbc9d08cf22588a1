package fingerprint

import (
	"cmp"
	"maps"
	"slices"

	"seedpipe/pkg/compare/sketch"
	"seedpipe/pkg/record"
)

// A Result is what the Builders of one source found.
type Result struct {
	*Fingerprint
	// Key is the job's, or else the one that the records showed.
	Key    []string
	Damage Damage
	// Seen has the names and the rules' dotted paths that the source has.
	Seen map[string]bool
	// Spelt has the names of Fields that the source spells in another letter case.
	Spelt map[string]string
	// Numbers are the fields that have numbers and no text that spells one, if the job LendsNumbers.
	Numbers []string

	// parts has the sums by Place.Part, up to the last that has a record.
	parts []Part
	// delivered are the names of the records' fields, null or not.
	delivered []string
}

// A Part has the sums of the hashes of some records, and of their keys.
type Part struct{ Content, Keys record.Sum }

// Plus returns the sums of both.
func (p Part) Plus(other Part) Part {
	return Part{p.Content.Plus(other.Content), p.Keys.Plus(other.Keys)}
}

type numberedPart struct {
	number int
	Part
}

// Part returns the sums of the records that had this Place.Part.
func (r *Result) Part(number int) Part {
	if number >= len(r.parts) {
		return Part{}
	}
	return r.parts[number]
}

func (r *Result) addParts(parts []numberedPart) {
	for _, part := range parts {
		if part.number >= len(r.parts) {
			r.parts = append(r.parts, make([]Part, part.number+1-len(r.parts))...)
		}
		r.parts[part.number] = r.parts[part.number].Plus(part.Part)
	}
}

// endPart adds the records since the last call to the sum of their part.
func (b *Builder) endPart() {
	added := Part{b.content.Plus(b.beforePart.Content.Times(-1)), b.ids.Plus(b.beforePart.Keys.Times(-1))}
	b.beforePart = Part{b.content, b.ids}
	if b.part == 0 {
		return
	}
	b.parts = append(b.parts, numberedPart{b.part, added})
}

// Finish adds up the Builders of one Job, of which there is at least one.
// declared are the field names that the source has even without a record.
func Finish(builders []*Builder, declared []string) (Result, error) {
	job := builders[0].job
	r := Result{Fingerprint: empty(), Key: job.Rules.Key, Seen: map[string]bool{}, Spelt: map[string]string{}}
	var keyed *Builder
	var table *sketch.Table
	if !job.NoSketch {
		table = sketch.NewTable(job.Capacity)
	}
	for _, b := range builders {
		b.endPart()
		r.addParts(b.parts)
		if b.key != nil {
			keyed = cmp.Or(keyed, b)
			if b.key[0] != keyed.key[0] {
				return r, b.keyPlace.Wrap(twoKeys(b.key, keyed.key, keyed.keyPlace))
			}
			r.Key = b.key
		}
		for _, s := range b.slots {
			r.Seen[s.name] = true
			if s.count > 0 && s.spelt != s.name {
				r.Spelt[s.name] = max(r.Spelt[s.name], s.spelt)
			}
		}
		if table != nil && b.count > 0 {
			table.AddAll(b.table)
		}
		r.mergeSums(b.sums())
		r.Damage.add(b.damage.Count, b.damage.First...)
	}
	r.Sketch, r.HidesRows = pack(table), job.HidesRows
	if !job.IsShard {
		r.Forms = r.Forms.Shortened()
	}
	if job.LendsNumbers {
		r.listNumbers(builders)
	}
	if len(r.Seen) > record.MaxNames {
		if keyed == nil {
			return r, record.ErrTooManyNames
		}
		return r, record.Place{File: keyed.keyPlace.File}.Wrap(record.ErrTooManyNames)
	}
	r.delivered = sortedKeys(r.Seen)
	r.listSeen(builders, declared)
	if job.NoSketch || job.Rules.NoKey {
		r.LatestID = ""
	}
	return r, nil
}

func (r *Result) listNumbers(builders []*Builder) {
	hasNumeral := map[string]bool{}
	for _, b := range builders {
		for i := range b.slots {
			hasNumeral[b.slots[i].name] = hasNumeral[b.slots[i].name] || b.slots[i].hasNumeral
		}
	}
	for _, name := range sortedKeys(r.Fields) {
		if slices.Contains(r.Fields[name].Types, record.Number.String()) && !hasNumeral[name] {
			r.Numbers = append(r.Numbers, name)
		}
	}
}

// DeclareColumns gives the fingerprint its Columns: those that the rules compare, of
// the declared ones and of any others that a record had.
func (r *Result) DeclareColumns(rules Rules, declared []string) {
	r.Columns = append([]string{}, union(declared, r.delivered)...)
	r.Columns = slices.DeleteFunc(r.Columns, func(name string) bool {
		return !rules.Compares(name) && !slices.Contains(r.Key, name)
	})
}

// DeclareFractions adds fields that are declared as floats or decimals to the Fractions.
func (r *Result) DeclareFractions(fields []string) { r.Fractions = union(r.Fractions, fields) }

func (r *Result) listSeen(builders []*Builder, declared []string) {
	rules := builders[0].job.Rules
	naming := record.Naming{Rename: rules.Rename, Exact: rules.Exact}
	for _, name := range declared {
		r.Seen[naming.Fold(naming.Renamed(name))] = true
	}
	for _, b := range builders {
		for _, s := range b.slots {
			if s.editor != nil {
				maps.Copy(r.Seen, s.editor.Matched)
			}
		}
	}
	// One that has no sum of its own is listed, to tell it from a misspelt one.
	for _, name := range rules.required() {
		_, listed := r.Fields[name]
		if r.Seen[name] && !listed {
			r.Fields[name] = Field{}
		}
	}
}

// sums returns the builder's fingerprint, without the sketch.
func (b *Builder) sums() *Fingerprint {
	f := &Fingerprint{
		Count: b.count, IDSet: &b.ids, Content: &b.content, KeyCounts: &b.keyCounts,
		LatestTimestamp: ShowKey(b.latestTime), LatestID: ShowKey(b.latest),
		Fields: map[string]Field{}, Forms: b.sumsOfForms(), Spellings: b.sumsOfSpellings(),
	}
	if b.job.Category != "" {
		f.Categories = &b.categories
	}
	for i := range b.slots {
		if b.slots[i].count > 0 {
			f.Fields[b.slots[i].name] = b.slots[i].field()
			f.setTraits(b.slots[i].name, b.slots[i].traits())
		}
		if b.slots[i].hasFraction {
			f.Fractions = append(f.Fractions, b.slots[i].name)
		}
	}
	return f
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
	slices.SortFunc(d.First, func(a, b Repair) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Field, b.Field))
	})
	d.First = d.First[:min(most, len(d.First))]
}
