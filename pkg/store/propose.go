package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/text"
)

// A Receipt gives the number under which a proposal waits.
type Receipt struct {
	jsonl.Header
	Proposal int64  `json:"proposal"`
	ID       string `json:"id"`
	DryRun   bool   `json:"dry_run,omitzero"`
}

// Propose stages each record of the input for a person to decide on, in a store
// that exists. A record with a new id must be whole. For a known id, the fields
// given replace the stored ones, null removes one, and the others stay. The field
// reason explains the proposal, and is no part of the record.
func Propose(ctx context.Context, t Target, in Input) ([]Receipt, error) {
	var (
		drafts    []record.Record
		malformed seed.Problems
		receipts  []Receipt
		warnings  []string
	)
	_, err := in.read(ctx, t, &malformed, func(rec *record.Record) error {
		drafts = append(drafts, record.Record{Fields: seed.Fields(rec.Fields).Clone(), Place: rec.Place})
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = t.transact(ctx, false, func(w *writer) error {
		p := proposer{writer: w, naming: record.Naming{Exact: t.ExactNames}, validator: seed.NewValidator(t.ExactNames), problems: malformed}
		err := p.run(drafts, t.DryRun)
		receipts, warnings = p.receipts, p.warnings
		return err
	})
	if err != nil {
		return nil, err
	}
	t.warn(warnings...)
	return receipts, nil
}

type proposer struct {
	*writer
	naming    record.Naming
	validator *seed.Validator

	problems seed.Problems
	receipts []Receipt
	warnings []string
}

func (p *proposer) run(drafts []record.Record, dryRun bool) (err error) {
	var number int64
	if !p.legacy {
		if number, err = p.number("SELECT max(number) FROM proposals"); err != nil {
			return err
		}
	}
	var old row
	for _, draft := range drafts {
		id := p.field(draft.Fields, "id")
		found, err := p.load(&old, p.canonical.Append(nil, &id))
		if err != nil {
			return err
		}
		var before seed.Fields
		if found {
			before = old.Fields
		}
		after, err := p.apply(draft, before)
		if err != nil {
			p.problems.Add(err)
			continue
		}
		number++
		err = p.write("INSERT INTO proposals (number, id, before, after, reason, proposed_at, status) VALUES (?, ?, ?, ?, ?, ?, 'pending')",
			numberValue(number), after[seed.ID], encoded(before), encoded(after), p.field(draft.Fields, "reason"), p.now)
		if err != nil {
			return err
		}
		p.receipts = append(p.receipts, Receipt{header("proposal"), number, string(after[seed.ID].Value), dryRun})
		p.warnings = append(p.warnings, repairs(draft.Place, after)...)
		if found && isTrue(before[seed.Immutable]) {
			p.warnings = append(p.warnings, fmt.Sprintf("proposal %d cannot be approved, since the record %s is immutable", number, text.Quote(string(after[seed.ID].Value))))
		}
	}
	return p.problems.Err()
}

func (p *proposer) index(fields []record.Field, name string) int {
	return slices.IndexFunc(fields, func(f record.Field) bool { return p.naming.Fold(string(f.Name)) == p.naming.Fold(name) })
}

// field returns the field called name, which is Null if there is none.
func (p *proposer) field(fields []record.Field, name string) record.Field {
	if at := p.index(fields, name); at >= 0 {
		return fields[at]
	}
	return record.Field{}
}

// apply returns the record that a draft would make of before, which may be nil.
func (p *proposer) apply(draft record.Record, before seed.Fields) (seed.Fields, error) {
	if _, err := record.NewResolver(p.naming).Columns(&draft); err != nil {
		return nil, err
	}
	fields := slices.Clone(before)
	for _, f := range draft.Fields {
		switch at := p.index(fields, string(f.Name)); {
		case p.naming.Fold(string(f.Name)) == "reason":
		case at >= seed.Extra && before != nil && f.Kind == record.Null:
			fields = slices.Delete(fields, at, at+1)
		case at >= 0:
			f.Name = fields[at].Name
			fields[at] = f
		default:
			fields = append(fields, f)
		}
	}
	after, err := p.validator.Validate(&record.Record{Fields: fields, Place: draft.Place})
	if e, ok := errors.AsType[*seed.Error](err); ok && before == nil && e.ID != "" {
		e.Err = fmt.Errorf("the store has no such record, and as a new one: %w", e.Err)
	}
	switch reason := p.field(draft.Fields, "reason"); {
	case err != nil:
		return nil, err
	case reason.Kind != record.Null && reason.Kind != record.Text:
		return nil, refusal(draft.Place, after, fmt.Errorf("reason %s is not text", shown(reason)))
	case len(p.diff(before, after)) == 0:
		return nil, refusal(draft.Place, after, errors.New("the proposal would change nothing"))
	}
	for _, at := range [...]int{seed.CreatedAt, seed.UpdatedAt} { // The approval stamps them.
		after[at] = record.Field{Name: after[at].Name}
	}
	return after, nil
}
