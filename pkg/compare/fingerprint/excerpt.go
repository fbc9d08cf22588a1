package fingerprint

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/record"
)

// An excerpt keeps some records of a source whose Ledger it does not trust. It hashes each of them again.
type excerpt struct {
	line    *Line
	group   *Group
	builder *Builder
	forms   map[FieldForm]*formSum
	// restCount and restContent are those of the records that it has not taken.
	restCount   int64
	restContent record.Sum
}

func newExcerpt(line *Line, group *Group, into *Kept) *excerpt {
	f := line.Fingerprint
	job := Job{
		Rules: *line.Rules, Kept: into, NoSketch: true,
		KeepsSpellings: f.Spellings != nil, LacksNull: !line.Holds.Has(record.Null),
	}
	job.Rules.Rename, job.Rules.Exact = nil, true // The rows have their names as they were hashed.
	e := &excerpt{line: line, group: group, builder: NewBuilder(job), restCount: f.Count, restContent: *f.Content}
	e.builder.key, e.forms = job.Rules.Key, map[FieldForm]*formSum{}
	for field, forms := range f.Forms.Fields {
		for form := range forms {
			known := FieldForm{Field: field, Form: form}
			e.forms[known] = e.builder.newFormSum(known)
		}
	}
	return e
}

// fetch takes the records of wanted, each so many times.
func (e *excerpt) fetch(ctx context.Context, from Ledger, q Query, wanted []Tally) error {
	if len(wanted) == 0 {
		return nil
	}
	for _, t := range wanted {
		q.Wanted = append(q.Wanted, t.Mark)
	}
	hasCome := make([]bool, len(wanted))
	err := from.Rows(ctx, q, func(row Row) error {
		if row.Wanted < 0 || row.Wanted >= len(wanted) || hasCome[row.Wanted] {
			return errMisfit
		}
		hasCome[row.Wanted] = true
		return e.add(ctx, row, wanted[row.Wanted])
	})
	if err == nil && slices.Contains(hasCome, false) {
		return errMisfit
	}
	return err
}

func (e *excerpt) add(ctx context.Context, row Row, named Tally) error {
	whole, isWellFormed := e.hash(row)
	if !isWellFormed || identityOf(whole.Lo, e.group.tags(row.Forms)) != named.Identity || named.Copies > e.restCount {
		return errMisfit
	}
	id := record.Sum{Hi: named.Position >> (positionBits - partitionBits), Lo: named.Position << partitionBits}
	if !e.line.Fingerprint.HidesRows && positionOf(record.Hash(row.Key)) != named.Position {
		return errMisfit
	}
	e.restCount -= named.Copies
	e.restContent.Add(whole.Times(-named.Copies))
	for range named.Copies {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := e.builder.keeper.keep(row.Key, id, whole); err != nil {
			return err
		}
	}
	return nil
}

// hash makes row the builder's current record.
func (e *excerpt) hash(row Row) (whole record.Sum, isWellFormed bool) {
	b := e.builder
	whole = row.Hash
	if !b.job.Kept.KeysOnly {
		rec := &record.Record{Fields: row.Fields}
		columns, err := b.resolver.Columns(rec)
		if err != nil || slices.ContainsFunc(row.Fields, isMalformed) {
			return whole, false
		}
		b.findSlots(columns)
		if b.job.Rules.NoKey {
			values := b.hashFields(rec, nil)
			whole = b.hashWhole(b.rowKey(values), values)
		} else {
			whole = b.hashWhole(row.Key, b.hashFields(rec, row.Key))
		}
	}
	b.forms = b.forms[:0] // The values do not show all of them.
	for _, form := range row.Forms {
		sum := e.forms[FieldForm{Field: form.Field, Form: form.Form}]
		if sum == nil {
			return whole, false
		}
		b.forms = append(b.forms, formUse{sum, form.Detail})
	}
	b.tags = b.addForms(whole)
	return whole, true
}

// isMalformed reports whether no reader could have made such a value.
func isMalformed(f record.Field) bool {
	switch f.Kind {
	case record.Text, record.Blob:
		return false
	case record.Bool:
		return string(f.Value) != "true" && string(f.Value) != "false"
	}
	compact := jsontext.Value(bytes.Clone(f.Value))
	if compact.Compact() != nil || !bytes.Equal(compact, f.Value) {
		return true
	}
	if compact.Kind() == '{' || compact.Kind() == '[' {
		return f.Kind != record.JSON
	}
	return f.Kind != record.Number || compact.Kind() != '0'
}
