package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"
	"github.com/zeebo/xxh3"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
	"seedpipe/pkg/text"
)

// IngestOptions say what an ingest may do besides adding and updating.
type IngestOptions struct {
	Duplicates seed.Duplicates
	// Prune removes the records that the input lacks.
	Prune bool
	// OverwriteApproved lets the input win where it contradicts an approved change.
	OverwriteApproved bool
}

// A Summary counts what an ingest did.
type Summary struct {
	jsonl.Header
	Inserted  int64 `json:"inserted"`
	Updated   int64 `json:"updated"`
	Unchanged int64 `json:"unchanged"`
	Pruned    int64 `json:"pruned"`
	// TotalSeen counts the input's records, and Duplicates those passed over.
	TotalSeen  int64 `json:"total_seen"`
	Duplicates int64 `json:"duplicates,omitzero"`
	DryRun     bool  `json:"dry_run,omitzero"`
}

// Ingest puts the input's records into a store, which it creates or migrates if
// need be. It reads all of the input before it takes a lock, so the input may
// come from that same store.
func Ingest(ctx context.Context, t Target, in Input, options IngestOptions) (Summary, error) {
	if s, err := Open(ctx, t.Path, t.Options); err == nil {
		s.Close()
	} else if !errors.Is(err, errNoStore) {
		return Summary{}, err
	}
	b, err := readBatch(ctx, t, in, options.Duplicates)
	if err != nil {
		return Summary{}, err
	}
	defer b.file.Close()
	var g ingestion
	err = t.transact(ctx, true, func(w *writer) error {
		g = ingestion{writer: w, IngestOptions: options, batch: b, counted: in.Expect != 0}
		g.summary = Summary{Header: header("ingest"), TotalSeen: b.seen, Duplicates: b.seen - int64(len(b.entries)), DryRun: t.DryRun}
		return g.run()
	})
	if err == nil && len(g.adopted) > 0 {
		t.warn(fmt.Sprintf("the input has adopted approved changes of %s, so a later ingest may change those fields again; "+
			"to edit a store through a pipe, dump it with --as-ingested", text.List(g.adopted)))
	}
	return g.summary, err
}

func header(lineType string) jsonl.Header { return jsonl.Header{Type: lineType, V: 1} }

// An ingestion is one run of a batch against a store.
type ingestion struct {
	*writer
	IngestOptions
	batch *batch
	// counted says that the input had the count that the user expected.
	counted bool

	summary  Summary
	problems seed.Problems
	marks    map[string]mark
	adopted  []string // ids
	old      row
}

// A standing is what is known of an entry without reading its record.
type standing uint8

const (
	absent standing = iota
	unsure
	identical
)

func (g *ingestion) run() error {
	stored, err := g.count()
	if err != nil {
		return err
	}
	if g.marks, err = g.writer.marks(); err != nil {
		return err
	}
	if g.progress.begin("writing"); g.dry {
		g.progress.begin("comparing")
	}
	standings, lacking, err := g.survey(stored)
	if err != nil {
		return err
	}
	if n := int64(len(lacking)); n > 10 && n*10 > stored && !g.counted {
		return seed.Refuse(fmt.Errorf("--prune would remove %s of the store's %s, and the input may have been cut short; if it is whole, pass --expect %d",
			text.Number(n), text.Count(stored, "record"), g.batch.seen))
	}
	for i, e := range g.batch.entries {
		if err := g.take(e, standings[i]); err != nil {
			return err
		}
	}
	for _, id := range lacking {
		if err := g.drop(id); err != nil {
			return err
		}
	}
	return g.problems.Err()
}

// survey compares digests in one scan, unless looking each entry up is quicker.
// It also lists the ids to prune.
func (g *ingestion) survey(stored int64) (standings []standing, lacking []string, err error) {
	entries := g.batch.entries
	if !g.Prune && int64(len(entries))*16 < stored {
		return slices.Repeat([]standing{unsure}, len(entries)), nil, nil
	}
	standings = make([]standing, len(entries))
	err = g.each("SELECT id, digest FROM "+g.table(), func(stmt *sqlite3.Stmt) error {
		id := stmt.ColumnRawText(0)
		m, hasApproved := g.marks[string(id)]
		switch at, given := g.batch.byID[xxh3.Hash128(id)]; {
		case given && g.indexed && !hasApproved && bytes.Equal(stmt.ColumnRawBlob(1), entries[at].digest[:]):
			standings[at] = identical
		case given:
			standings[at] = unsure
		case g.Prune && (!hasApproved || m.ingested != nil):
			lacking = append(lacking, string(id))
		}
		return nil
	})
	return standings, lacking, err
}

func (g *ingestion) take(e entry, known standing) error {
	g.progress.advance()
	switch {
	case known == identical:
		g.summary.Unchanged++
		return nil
	case known == absent && g.dry:
		g.summary.Inserted++
		g.dirty = true
		return nil
	}
	f, err := g.batch.record(e)
	found := false
	if err == nil && known == unsure {
		found, err = g.load(&g.old, f[seed.ID].Value)
	}
	switch {
	case err != nil:
		return err
	case found:
		return g.replace(f, record.Place{File: g.batch.name, Line: e.line})
	}
	g.summary.Inserted++
	return g.put(f, nil, inserted)
}

// replace puts incoming in the place of g.old, as far as the rules allow.
func (g *ingestion) replace(incoming seed.Fields, place record.Place) error {
	next := incoming
	if m, hasApproved := g.marks[string(incoming[seed.ID].Value)]; hasApproved {
		merged, conflicts, adopted := g.merge(m, incoming)
		if next = merged; adopted {
			g.adopted = append(g.adopted, string(incoming[seed.ID].Value))
		}
		if len(conflicts) > 0 && !g.OverwriteApproved {
			c := conflicts[0]
			g.problems.Add(refusal(place, incoming, fmt.Errorf("%s was approved as %s, and the input now has %s; adopt the approved value in the source, or pass --overwrite-approved",
				c.name(), shown(c.from), shown(c.to))))
			return nil
		}
		if m.ingested == nil || g.digest(m.ingested) != g.digest(incoming) {
			if err := g.remember(mark{incoming, next}); err != nil {
				return err
			}
		}
	}
	switch changes := g.diff(g.old.Fields, next); {
	case len(changes) == 0:
		g.summary.Unchanged++
	case isTrue(g.old.Fields[seed.Immutable]) && (!g.old.migrated || !onlyFills(changes)):
		g.problems.Add(refusal(place, incoming, fmt.Errorf("the record is immutable, and the input changes its %s; give the new version a new id", names(changes))))
	default:
		g.summary.Updated++
		return g.put(next, &g.old, updated)
	}
	return nil
}

// onlyFills reports whether changes only add what the predecessor could not hold.
func onlyFills(changes []difference) bool {
	return !slices.ContainsFunc(changes, func(d difference) bool {
		at := seed.Position(d.name())
		return d.from.Kind != record.Null || at != seed.Category && at != seed.Keywords && at != seed.Extra
	})
}

func (g *ingestion) drop(id string) error {
	if found, err := g.load(&g.old, []byte(id)); !found {
		return err
	}
	var problem error
	switch _, hasApproved := g.marks[id]; {
	case isTrue(g.old.Fields[seed.Immutable]):
		problem = errors.New("the record is immutable, and --prune would remove it; put it back in the input")
	case hasApproved && !g.OverwriteApproved:
		problem = errors.New("the record has an approved change, and --prune would remove it; put it back in the input, or pass --overwrite-approved")
	default:
		g.summary.Pruned++
		return g.prune(&g.old)
	}
	g.problems.Add(refusal(record.Place{}, g.old.Fields, problem))
	return nil
}

func shown(f record.Field) string { return text.Cut(string(f.AppendJSON(nil)), 60) }

func names(changes []difference) string {
	list := make([]string, len(changes))
	for i, d := range changes {
		list[i] = d.name()
	}
	return text.List(list)
}
