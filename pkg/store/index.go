package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"seedpipe/pkg/record"
	"seedpipe/pkg/search"
	"seedpipe/pkg/seed"
)

// A backlog is what the index has yet to learn of a transaction. FTS5 is fast
// only while the numbers of documents ascend, so new text gets a new number, and
// the index is brought up to date in one sweep at the end.
type backlog struct {
	// The index holds the documents up to lastIndexed, and lastDoc is in use.
	lastIndexed, lastDoc int64
	retired              []retiredDoc
}

// A retiredDoc is to leave the index. Its text is a version in the history.
type retiredDoc struct{ doc, version int64 }

func (b *backlog) newDoc() int64 {
	b.lastDoc++
	return b.lastDoc
}

func (b *backlog) retire(doc, version int64) {
	if doc <= b.lastIndexed {
		b.retired = append(b.retired, retiredDoc{doc, version})
	}
}

const lastDocQuery = "SELECT max(doc) FROM theories"

func (w *writer) openIndex() (err error) {
	if !w.indexed {
		return w.resetIndex()
	}
	w.lastDoc, err = w.number(lastDocQuery)
	w.lastIndexed = w.lastDoc
	return err
}

// resetIndex empties the index, so that updateIndex fills it from the start, and
// makes the other derived columns afresh.
func (w *writer) resetIndex() error {
	if w.dirty = true; w.dry {
		return nil
	}
	w.progress.begin("preparing the index")
	w.backlog, w.indexed = backlog{}, true
	w.release()
	if err := w.script(emptyIndex + "DELETE FROM theory_ingested WHERE id NOT IN (SELECT id FROM theories)"); err != nil {
		return err
	}
	var r row
	return w.rows(&r, "ORDER BY rowid", func() error {
		w.progress.advance()
		sum := w.digest(r.Fields)
		return w.exec("UPDATE theories SET digest = ?, doc = ? WHERE id = ?", record.Field{Kind: record.Blob, Value: sum[:]}, numberValue(w.newDoc()), r.Fields[seed.ID])
	})
}

func (w *writer) updateIndex() error {
	w.progress.begin("indexing")
	var (
		tokenizer search.Tokenizer
		doc       search.Document
		tokens    []byte
	)
	apply := func(query string, number int64, f seed.Fields) error {
		w.progress.advance()
		tokens = tokenizer.Append(tokens[:0], document(&doc, f))
		return w.exec(query, numberValue(number), textValue(tokens))
	}
	slices.SortFunc(w.retired, func(a, b retiredDoc) int { return cmp.Compare(a.doc, b.doc) })
	for _, old := range w.retired {
		err := w.each("SELECT record FROM theory_history WHERE number = ?", func(stmt *sqlite3.Stmt) error {
			f, err := column(stmt, 0)
			if err != nil {
				return err
			}
			return apply("INSERT INTO theory_index (theory_index, rowid, tokens) VALUES ('delete', ?, ?)", old.doc, f)
		}, numberValue(old.version))
		if err != nil {
			return err
		}
	}
	var r row
	return w.texts(&r, "WHERE doc > ? ORDER BY doc", func(number int64) error {
		return apply("INSERT INTO theory_index (rowid, tokens) VALUES (?, ?)", number, r.Fields)
	}, numberValue(w.lastIndexed))
}

// Reindex builds the index of a store anew, and migrates the predecessor's file.
func Reindex(ctx context.Context, t Target) error {
	return t.transact(ctx, false, (*writer).resetIndex)
}
