package store

import (
	"seedpipe/pkg/record"
	"seedpipe/pkg/seed"
)

// A writer changes records within one transaction, and keeps their history,
// their links and the index in step.
type writer struct {
	*Store
	comparer
	backlog
	progress *Progress
	now      record.Field
	// A dry writer writes nothing. dirty says that it was asked to.
	dry, dirty bool

	line, extra []byte
}

func (w *writer) write(query string, args ...record.Field) error {
	if w.dirty = true; w.dry {
		return nil
	}
	return w.exec(query, args...)
}

const (
	putColumns = "(id, title, body, tier, step, immutable, category, source, keywords, created_at, updated_at, extra, change, changed_at, digest, doc, migrated)"
	putValues  = "(?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"
)

// put makes f the current version of its record. old is the one before, or nil.
func (w *writer) put(f seed.Fields, old *row, change string) error {
	if w.dirty = true; w.dry {
		return nil
	}
	query, createdAt, doc := "INSERT INTO theories "+putColumns+" VALUES "+putValues, w.orNow(f[seed.CreatedAt]), int64(0)
	if old != nil {
		query, createdAt = "UPDATE theories SET "+putColumns+" = "+putValues+" WHERE id = ?1", old.Fields[seed.CreatedAt]
		if err := w.archive(old, textValue(old.change), textValue(old.changedAt)); err != nil {
			return err
		}
		if doc = old.doc; !w.sameText(f, old.Fields) {
			w.retire(old.doc, w.db.LastInsertRowID())
			doc = 0
		}
	}
	if doc == 0 {
		doc = w.newDoc()
	}
	var extra record.Field
	if len(f) > seed.Extra {
		w.extra = (&record.Record{Fields: f[seed.Extra:]}).AppendJSON(w.extra[:0])
		extra = textValue(w.extra)
	}
	sum := w.digest(f)
	err := w.exec(query, f[seed.ID], f[seed.Title], f[seed.Body], f[seed.Tier], f[seed.Step], f[seed.Immutable],
		f[seed.Category], f[seed.Source], f[seed.Keywords], createdAt, w.orNow(f[seed.UpdatedAt]), extra,
		textValue(change), w.now, record.Field{Kind: record.Blob, Value: sum[:]}, numberValue(doc))
	if err != nil {
		return err
	}
	return w.putLinks(f)
}

func (w *writer) orNow(timestamp record.Field) record.Field {
	if timestamp.Kind == record.Null {
		return w.now
	}
	return timestamp
}

func (w *writer) sameText(a, b seed.Fields) bool {
	return w.same(a[seed.Title], b[seed.Title]) && w.same(a[seed.Body], b[seed.Body]) && w.same(a[seed.Keywords], b[seed.Keywords])
}

const deleteLinks = "DELETE FROM theory_links WHERE from_id = ?"

func (w *writer) putLinks(f seed.Fields) error {
	err := w.exec(deleteLinks, f[seed.ID])
	for link := range f.Links() {
		if err == nil {
			err = w.exec("INSERT INTO theory_links (from_id, to_id, kind) VALUES (?, ?, ?)", f[seed.ID], textValue(link.To), textValue(link.Kind))
		}
	}
	return err
}

// prune moves a record to the history.
func (w *writer) prune(old *row) error {
	if w.dirty = true; w.dry {
		return nil
	}
	err := w.archive(old, textValue(old.change), textValue(old.changedAt))
	if err == nil {
		err = w.archive(old, textValue(pruned), w.now)
	}
	w.retire(old.doc, w.db.LastInsertRowID())
	for _, query := range []string{"DELETE FROM theories WHERE id = ?", deleteLinks, deleteMark} {
		if err == nil {
			err = w.exec(query, old.Fields[seed.ID])
		}
	}
	return err
}

func (w *writer) archive(old *row, change, changedAt record.Field) error {
	w.line = old.AppendJSON(w.line[:0])
	return w.exec("INSERT INTO theory_history (id, change, changed_at, record) VALUES (?, ?, ?, ?)", old.Fields[seed.ID], change, changedAt, textValue(w.line))
}
