package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"seedpipe/pkg/record/seed"
	"seedpipe/pkg/store/search"
)

// The index serves Ask and Search, and finds the two ends of a link between notes.
// It is a run of segments, each for a range of document numbers. FTS5 could hold
// it, but is several times slower both to fill and to rank.

// docColumn holds the numbers by which lookUp knows the records.
func (s *Store) docColumn() string {
	if s.indexed {
		return "doc"
	}
	return "rowid"
}

// docOf returns the value of docColumn in a row.
func (s *Store) docOf(r *row) int64 {
	if s.indexed {
		return r.doc
	}
	return r.rowid
}

// lookUp returns an index with the lists of terms. A store without one of its own
// is scanned, with the same result.
func (s *Store) lookUp(terms []string) (*search.Index, error) {
	terms = slices.Compact(slices.Sorted(slices.Values(terms)))
	if !s.indexed {
		return s.scanFor(terms)
	}
	size, err := s.number("SELECT sum(length(docs)) FROM word_segments")
	if err != nil {
		return nil, err
	}
	index := search.NewIndex(int(size))
	err = s.each("SELECT number, docs FROM word_segments ORDER BY number", func(segment *sqlite3.Stmt) error {
		if err := index.AddSegment(segment.ColumnRawBlob(1)); err != nil {
			return err
		}
		find := s.blockFinder(segment.ColumnInt64(0))
		for _, term := range terms {
			if err := find(term, func(block []byte) error { return index.Load(term, block) }); err != nil {
				return err
			}
		}
		return nil
	})
	return index, err
}

func (s *Store) blockFinder(segment int64) search.BlockFinder {
	const query = "SELECT block FROM word_blocks WHERE segment = ? AND first_term <= ? ORDER BY first_term DESC LIMIT 1"
	return func(term string, use func([]byte) error) error {
		useRow := func(stmt *sqlite3.Stmt) error { return use(stmt.ColumnRawBlob(0)) }
		return s.each(query, useRow, numberValue(segment), blobValue([]byte(term)))
	}
}

// eachCandidate lends the text of each record that the index cannot rule out as a hit.
func (s *Store) eachCandidate(q *search.Query, each func(search.Text) error) error {
	return s.each("SELECT number, docs, last_doc FROM word_segments ORDER BY number", func(segment *sqlite3.Stmt) error {
		docs, err := q.Candidates(segment.ColumnRawBlob(1), segment.ColumnInt64(2), s.blockFinder(segment.ColumnInt64(0)))
		if err != nil {
			return err
		}
		return s.eachText(docs, each)
	})
}

// eachText lends the texts of some documents, whose numbers ascend.
func (s *Store) eachText(docs []int64, each func(search.Text) error) error {
	take := func(t search.Text) error {
		if len(docs) == 0 || t.Doc != docs[0] {
			return nil
		}
		docs = docs[1:]
		return each(t)
	}
	const query = "SELECT block FROM text_blocks WHERE last_doc >= ? ORDER BY last_doc LIMIT 1"
	readBlock := func(stmt *sqlite3.Stmt) error { return search.EachText(stmt.ColumnRawBlob(0), take) }
	for len(docs) > 0 {
		lacking := len(docs)
		if err := s.each(query, readBlock, numberValue(docs[0])); err != nil {
			return err
		}
		if len(docs) == lacking {
			return search.ErrDamagedIndex
		}
	}
	return nil
}

func (s *Store) scanFor(terms []string) (*search.Index, error) {
	isLink := func(term string) bool { return strings.HasPrefix(term, search.LinkTerm("")) }
	isWord := func(term string) bool { return !isLink(term) && !strings.HasPrefix(term, search.NameTerm("")) }
	needsLinks := slices.ContainsFunc(terms, isLink)
	needsWords := slices.ContainsFunc(terms, isWord)
	builder := search.NewSegmentBuilderOf(terms)
	var indexer search.Indexer
	err := s.notes("ORDER BY rowid", func(n *seed.Note, doc int64) error {
		indexer.AddNames(builder, n)
		if needsWords {
			indexer.AddWords(builder, n)
		}
		if needsLinks {
			indexer.AddLinks(builder, n)
		}
		builder.EndDoc(doc)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return builder.Finish().Index()
}

// noteAt calls each with the record that an index knows as doc.
func (s *Store) noteAt(doc int64, each func(*seed.Note) error) error {
	found := false
	err := s.notes("WHERE "+s.docColumn()+" = ?", func(n *seed.Note, _ int64) error {
		found = true
		return each(n)
	}, numberValue(doc))
	if err == nil && !found {
		return search.ErrDamagedIndex
	}
	return err
}

// finish ends a read that used the index, and words its error.
func (s *Store) finish(err error) error {
	changed := s.verify()
	if changed != nil {
		return changed
	}
	if errors.Is(err, search.ErrDamagedIndex) {
		return fmt.Errorf("%s: %w%s", s.path, err, reindexHint)
	}
	return err
}

// A segment is a row of word_segments.
type segment struct {
	number int64
	docs   []search.Doc
}

func (s *Store) segments() (all []segment, err error) {
	err = s.each("SELECT number, docs FROM word_segments ORDER BY number", func(stmt *sqlite3.Stmt) error {
		docs, err := search.ReadDocs(nil, stmt.ColumnRawBlob(1))
		all = append(all, segment{stmt.ColumnInt64(0), docs})
		return err
	})
	return all, err
}
