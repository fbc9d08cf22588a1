package fingerprint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

// longestTimestamp keeps an updated_at that is something else off the line.
const longestTimestamp = 64

// A Job says how to fingerprint one source.
type Job struct {
	// Rules are tidy. Under the seed profile the records come mapped and renamed.
	Rules Rules
	// Category names the field whose values a server's summary counts, if any.
	Category string
	// Untyped says that the source cannot tell an empty key from a missing one.
	Untyped bool
	// NoSketch keeps the records' keys out of the fingerprint.
	NoSketch bool
	// Detail, if set, gets every record. It allows only one Builder.
	Detail *DetailWriter
}

// A Builder fingerprints one goroutine's share of a source. Once it has seen
// each field name, it allocates nothing for a record.
type Builder struct {
	job       Job
	resolver  *record.Resolver
	canonical record.Canonical
	key       []string // the key's fields, once a record has shown them
	keyPlace  record.Place
	slots     []slot // by Column.Index
	input     []byte // what is hashed

	sums                     Fingerprint
	ids, content, categories Sum // sums points here, since sums of their own would share a cache line
	latestTime, latest       []byte
	timestamp, category      []byte // of the current record
	damage                   Damage
	_                        record.Pad
}

// A slot holds what the rules say of a field name, and that field's sums.
type slot struct {
	name                    string
	label                   []byte // the name as it is hashed
	isKey, compared         bool
	isTimestamp, isCategory bool
	parse                   parse
	scratch                 *scratch

	count int64
	kinds uint8 // a bit for each record.Kind
	sum   Sum
}

// NewBuilder returns a Builder that has seen no record.
func NewBuilder(job Job) *Builder {
	naming := record.Naming{Key: job.Rules.Key, Exact: job.Rules.Exact}
	if job.Rules.Profile != Seed {
		naming.Rename = job.Rules.Rename
	}
	job.Category = naming.Fold(job.Category)
	b := &Builder{job: job, resolver: record.NewResolver(naming), canonical: record.Canonical{NFC: job.Rules.NFC}, sums: *Empty()}
	b.sums.IDSet, b.sums.Content, b.sums.Categories = &b.ids, &b.content, &b.categories
	if job.Category == "" {
		b.sums.Categories = nil
	}
	if job.NoSketch {
		b.sums.Sketch = nil
	}
	return b
}

// Add is a record.Sink.
func (b *Builder) Add(rec *record.Record) error {
	columns, err := b.resolver.Resolve(rec)
	if err != nil {
		return err
	}
	if err := b.prepare(rec, columns); err != nil {
		return rec.Place.Wrap(err)
	}
	key := b.resolver.Key(rec, &b.canonical)
	input := append(binary.AppendUvarint(b.input[:0], uint64(len(key))), key...)
	keyEnd := len(input)
	b.timestamp = nil

	var values Sum
	for i, c := range columns {
		f, s := &rec.Fields[i], &b.slots[c.Index]
		loose := b.job.Rules.Loose && !s.isKey && isText(f)
		if f.Kind == record.Null || loose && len(f.Value) == 0 {
			continue
		}
		if s.isTimestamp || s.isCategory {
			b.observe(s, f)
		}
		if !s.compared {
			continue
		}
		if loose {
			f.Value = loosen(f.Value)
		}
		if input = append(input[:keyEnd], s.label...); f.Kind == record.Text && !b.canonical.NFC {
			input = append(input, f.Value...) // as Append would, without the call
		} else {
			input = b.canonical.Append(input, f)
		}
		value := hash(input)
		values.add(value)
		s.sum.add(value)
		s.count++
		s.kinds |= 1 << f.Kind
		if f.Repaired {
			b.damage.add(1, Repair{ShowKey(key), s.name})
		}
		if b.job.Detail != nil && !s.isKey {
			b.job.Detail.field(s.name, value)
		}
	}
	// Hashed once more, so that two records with one key cannot trade fields unseen.
	b.input = values.appendBytes(input[:keyEnd])
	return b.count(key, hash(b.input))
}

func (b *Builder) count(key []byte, whole Sum) error {
	id := hash(key)
	b.sums.Count++
	b.sums.IDSet.add(id)
	b.sums.Content.add(whole)
	if b.sums.Sketch != nil {
		b.sums.Sketch.Add(xxh3.Uint128(whole), key, id.Lo)
	}
	if order := bytes.Compare(b.timestamp, b.latestTime); order > 0 || order == 0 && bytes.Compare(key, b.latest) > 0 {
		b.latestTime, b.latest = append(b.latestTime[:0], b.timestamp...), append(b.latest[:0], key...)
	}
	if b.job.Detail != nil {
		return b.job.Detail.record(key, whole)
	}
	return nil
}

// observe notes the values that count whether or not their field is compared.
func (b *Builder) observe(s *slot, f *record.Field) {
	if s.isTimestamp && len(f.Value) <= longestTimestamp {
		b.timestamp = f.Value
	}
	if s.isCategory {
		b.category = b.canonical.Append(b.category[:0], f)
		b.sums.Categories.add(hash(b.category))
	}
}

// prepare checks rec's key, gives each new name a slot, and applies the types.
func (b *Builder) prepare(rec *record.Record, columns []*record.Column) error {
	names, positions := b.resolver.KeyFields()
	if b.key == nil {
		b.key, b.keyPlace = names, rec.Place
	} else if names[0] != b.key[0] {
		return twoKeys(names, b.key, b.keyPlace)
	}
	if b.job.Untyped && !slices.ContainsFunc(positions, func(at int) bool { return len(rec.Fields[at].Value) > 0 }) {
		return errors.New("the record has no key: the field " + text.Quote(names[0]) + " is empty")
	}
	for _, c := range columns {
		if c.Index == len(b.slots) {
			b.slots = append(b.slots, b.newSlot(c.Name))
		}
	}
	if len(b.job.Rules.Types) == 0 {
		return nil
	}
	for i, c := range columns {
		s, f := &b.slots[c.Index], &rec.Fields[i]
		if s.parse == nil || f.Kind == record.Null || b.job.Rules.Loose && len(f.Value) == 0 && !s.isKey {
			continue
		}
		if err := s.parse(s.scratch, f); err != nil {
			return fmt.Errorf("--type %s=%s: %s is %w", s.name, b.job.Rules.Types[c.Name], text.Quote(string(f.Value)), err)
		}
	}
	return nil
}

func (b *Builder) newSlot(name string) slot {
	s := slot{
		name:        ShowKey([]byte(name)),
		label:       append(binary.AppendUvarint(nil, uint64(len(name))), name...),
		isKey:       slices.Contains(b.key, name),
		isTimestamp: name == "updated_at",
		isCategory:  name == b.job.Category && name != "",
	}
	if s.compared = s.isKey || b.job.Rules.Compares(name); s.compared {
		if s.parse = parsers[b.job.Rules.Types[name]]; s.parse != nil {
			s.scratch = new(scratch)
		}
	}
	return s
}

func twoKeys(here, there []string, place record.Place) error {
	return fmt.Errorf("this record's key is %s, but that at %s is %s; choose one with --key", here[0], place, there[0])
}
