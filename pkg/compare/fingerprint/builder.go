package fingerprint

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"seedpipe/pkg/compare/sketch"
	"seedpipe/pkg/record"
	"seedpipe/pkg/record/value"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// longestTimestamp keeps an updated_at that is something else off the line.
const longestTimestamp = 64

// A Job says how to fingerprint one source.
type Job struct {
	// Rules are tidy. Under the seed profile the records come mapped and renamed.
	// FoldNames and Where have always been applied to them already.
	Rules Rules
	// Category names the field whose values a server's summary counts, if any.
	Category string
	// Untyped says that the source cannot tell an empty key from a missing one.
	Untyped bool
	// KeepsSpellings says that nobody asked for Rules.Loose, and LacksNull that the source is why it is on.
	KeepsSpellings, LacksNull bool
	// SetsAside keeps the fields that Rules.Fields leave out among the Forms, for a source that has more to compare
	// with another of its own sort than with the rest.
	SetsAside bool
	// HidesRows keeps the values of a record without a key out of the sketch and the record lines.
	HidesRows bool
	// IsShard says that the records are only a part of a source.
	IsShard bool
	// LendsNumbers asks for Result.Numbers.
	LendsNumbers bool
	// NoSketch keeps the records' keys out of the fingerprint.
	NoSketch bool
	// Capacity is how many edited records the sketch is to name, or 0 for the least.
	Capacity int
	// Detail, if set, gets every record. It allows only one Builder.
	Detail *DetailWriter
	// Kept, if set, gets every record with its values. With Kept.Only, the fingerprint may lack the others.
	Kept *Kept
	// Only, if set, names the records that count. The sums of the fields may have others too.
	Only *Keys
}

// Uses reports whether the values of a field that is no part of the key shape the fingerprint.
func (j Job) Uses(name string) bool {
	return j.Rules.Compares(name) || name == "updated_at" || name == j.Category
}

// A Builder fingerprints one goroutine's share of a source. Once it has seen
// each field name, it allocates nothing for a record.
type Builder struct {
	job         Job
	resolver    *record.Resolver
	canonical   record.Canonical
	key         []string // the key's fields, once a record has shown them
	keyPlace    record.Place
	slots       []slot // by Column.Index
	keeper      *keeper
	formSums    []*formSum
	editsValues bool // some rule may change a value
	// mayResolveUsual says that a record with the names of the latest needs nothing of prepare.
	mayResolveUsual bool

	// part is the Place.Part of the latest record, and beforePart the sums when that began.
	part       int
	beforePart Part
	parts      []numberedPart

	// Of the current block:
	rows    []blockRow
	columns []blockColumn

	// Of the current record:
	fieldSlots []*slot       // one for each of its fields
	input      []byte        // begins with the key, after which each value is put to be hashed
	valueBytes []byte        // holds a value's canonical form
	keyTail    [keyRoom]byte // ends with input, if that fits
	hashed     []hashedField
	forms      []formUse
	tags       uint64 // of forms
	respelt    []respelling
	dotted     []string // its names that hold a dot
	timestamp  []byte
	category   []byte
	aside      []byte
	shownAsRow []byte

	count                    int64
	ids, content, categories record.Sum
	formsOfRecords           record.Sum
	spellings                Spellings
	table                    *sketch.Table
	keyCounts                sketch.KeyCounts
	latestTime, latest       []byte
	damage                   Damage
	scratch                  value.Scratch
	_                        record.Pad
}

// A hashedField is a value of the current record. They are listed only for those
// who look at single records: Detail, Kept and a row without a key.
type hashedField struct {
	slot  int
	field *record.Field
	hash  record.Sum
}

// NewBuilder returns a Builder that has seen no record.
func NewBuilder(job Job) *Builder {
	naming := record.Naming{Key: job.Rules.Key, Exact: job.Rules.Exact}
	if job.Rules.Profile != Seed {
		naming.Rename = job.Rules.Rename
	}
	job.Category = naming.Fold(job.Category)
	b := &Builder{job: job, resolver: record.NewResolver(naming), canonical: record.Canonical{NFC: job.Rules.NFC}}
	rules := job.Rules
	b.editsValues = len(rules.Types)+len(rules.Trim)+len(rules.Round)+len(rules.Fields)+len(rules.Ignore) > 0
	if !job.NoSketch {
		b.table = sketch.NewTable(job.Capacity)
	}
	if job.Kept != nil {
		b.keeper = job.Kept.newKeeper(b)
	}
	return b
}

// Add is a record.Sink. It defines the fingerprint.
func (b *Builder) Add(rec *record.Record) error {
	if rec.Place.Part != b.part {
		b.endPart()
		b.part = rec.Place.Part
	}
	var key []byte
	if b.mayResolveUsual {
		key = b.resolver.UsualKey(rec)
	}
	if key == nil {
		if err := b.prepare(rec); err != nil {
			return err
		}
		if !b.job.Rules.NoKey {
			key = b.resolver.Key(rec, &b.canonical)
			b.mayResolveUsual = !b.editsValues && !b.canonical.NFC
		}
	}
	if b.keeper != nil && b.job.Kept.Only != nil && !b.job.Rules.NoKey && !b.job.Kept.Only.has(KeyHash(key)) {
		return nil
	}
	values := b.hashFields(rec, key)
	if b.job.Rules.NoKey {
		key = b.rowKey(values)
	}
	b.noteLatest(key)
	return b.addRecord(key, record.Hash(key), b.hashWhole(key, values))
}

// hashWhole hashes the values once more, so that two records with one key cannot trade fields unseen.
func (b *Builder) hashWhole(key []byte, values record.Sum) record.Sum {
	b.input = values.AppendBytes(stream.AppendSized(b.input[:0], key))
	return record.Hash(b.input)
}

// prepare checks rec's key, finds the slots of its fields, and applies the rules to the values.
func (b *Builder) prepare(rec *record.Record) (err error) {
	var columns []*record.Column
	if b.job.Rules.NoKey {
		columns, err = b.resolver.Columns(rec)
	} else {
		columns, err = b.resolver.Resolve(rec)
		if err == nil {
			err = b.checkKey(rec)
		}
	}
	if err != nil {
		b.mayResolveUsual = false
		return err
	}
	b.findSlots(columns)
	if !b.editsValues {
		return nil
	}
	if err := b.applyRules(rec, columns); err != nil {
		return rec.Place.Wrap(err)
	}
	return nil
}

// findSlots sets fieldSlots, and gives each new name a slot.
func (b *Builder) findSlots(columns []*record.Column) {
	for _, c := range columns {
		if c.Index == len(b.slots) {
			b.slots = append(b.slots, b.newSlot(c.Name))
			b.slots[c.Index].spelt = ShowKey([]byte(c.Spelling))
		}
	}
	b.fieldSlots = b.fieldSlots[:0]
	for _, c := range columns {
		b.fieldSlots = append(b.fieldSlots, &b.slots[c.Index])
	}
}

func (b *Builder) checkKey(rec *record.Record) error {
	names, positions := b.resolver.KeyFields()
	if b.key == nil {
		b.key, b.keyPlace = names, rec.Place
	}
	if names[0] != b.key[0] {
		return rec.Place.Wrap(twoKeys(names, b.key, b.keyPlace))
	}
	hasValue := func(at int) bool { return len(rec.Fields[at].Value) > 0 }
	if b.job.Untyped && !hasValue(positions[0]) && !slices.ContainsFunc(positions, hasValue) {
		return rec.Place.Wrap(fmt.Errorf("%w: the field %s is empty", record.ErrEmptyKey, text.Quote(names[0])))
	}
	return nil
}

func twoKeys(here, there []string, place record.Place) error {
	return fmt.Errorf("this record's key is %s, but that at %s is %s; choose one with --key", here[0], place, there[0])
}

func (b *Builder) noteLatest(key []byte) {
	order := bytes.Compare(b.timestamp, b.latestTime)
	if order > 0 || order == 0 && bytes.Compare(key, b.latest) > 0 {
		b.latestTime = append(b.latestTime[:0], b.timestamp...)
		b.latest = append(b.latest[:0], key...)
	}
}

func (b *Builder) addRecord(key []byte, id, whole record.Sum) error {
	if b.job.Only != nil && !b.job.Only.has(key, id.Lo) {
		return nil
	}
	if len(b.respelt) > 0 {
		b.addSpellings(key, whole)
	}
	b.tags = b.addForms(whole)
	b.count++
	b.ids.Add(id)
	b.content.Add(whole)
	b.keyCounts.Add(id.Hi)
	inSketch := key
	if b.job.HidesRows {
		b.shownAsRow = appendHiddenRow(b.shownAsRow[:0], id.Lo)
		key, inSketch = b.shownAsRow, nil
	}
	if b.table != nil {
		b.table.Add(xxh3.Uint128(whole), inSketch, id.Lo)
	}
	if b.keeper != nil {
		if err := b.keeper.keep(key, id, whole); err != nil {
			return err
		}
	}
	if b.job.Detail != nil {
		return b.job.Detail.record(b, key, whole)
	}
	return nil
}
