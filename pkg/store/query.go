package store

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"seedpipe/pkg/record"
	"seedpipe/pkg/search"
	"seedpipe/pkg/seed"
)

// A Query is a search.
type Query struct {
	Text string
	// Phrase makes all of Text one term.
	Phrase bool
	seed.Filter
	// Limit caps the hits that are returned, unless it is zero.
	Limit int
}

// Hits are the result of a search, best first.
type Hits struct {
	// Total counts the hits before the limit.
	Total   int   `json:"total"`
	Results []Hit `json:"results"`
}

// A Hit is a record that a search found.
type Hit struct {
	ID      string         `json:"id"`
	Title   string         `json:"title"`
	Tier    string         `json:"tier"`
	Step    *int64         `json:"step"`
	Snippet search.Snippet `json:"snippet"`
	// Score is lower for a better hit.
	Score float64 `json:"score"`
}

// Search finds the records that hold every term of a query.
func (s *Store) Search(query Query) (Hits, error) {
	q, err := search.Parse(query.Text, query.Phrase)
	if err = cmp.Or(err, query.Check()); err != nil {
		return Hits{}, err
	}
	ranked, err := s.rank(q, query.Filter)
	if err != nil {
		return Hits{}, err
	}
	hits := Hits{Total: len(ranked)}
	if query.Limit > 0 {
		ranked = ranked[:min(query.Limit, len(ranked))]
	}
	var r row
	for _, m := range ranked {
		err := s.texts(&r, "WHERE id = ?", func(int64) error {
			hits.Results = append(hits.Results, Hit{
				ID: m.id, Title: string(r.Fields[seed.Title].Value), Tier: string(r.Fields[seed.Tier].Value), Step: r.Step(),
				Snippet: q.Snippet(document(&search.Document{}, r.Fields)), Score: m.score,
			})
			return nil
		}, textValue(m.id))
		if err != nil {
			return Hits{}, err
		}
	}
	return hits, s.verify()
}

type match struct {
	id    string
	score float64
}

// rank tries the records that the index names or, without it, all of them.
func (s *Store) rank(q *search.Query, filter seed.Filter) ([]match, error) {
	var (
		clause  string
		args    []record.Field
		r       row
		doc     search.Document
		matches []match
	)
	if tokens := q.Filter(); s.indexed && tokens != "" {
		clause, args = "WHERE doc IN (SELECT rowid FROM theory_index(?))", []record.Field{textValue(tokens)}
	}
	err := s.texts(&r, clause, func(int64) error {
		if !filter.Admits(r.Fields) {
			return nil
		}
		if score, hit := q.Match(document(&doc, r.Fields)); hit {
			matches = append(matches, match{string(r.Fields[seed.ID].Value), score})
		}
		return nil
	}, args...)
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.id, b.id)) })
	return matches, err
}

// notFound is the answer for an unknown id.
func notFound(id string) jsontext.Value {
	return append(textValue(id).AppendJSON([]byte(`{"error":"not_found","id":`)), '}')
}

// Get returns a record as a JSON object, with or without its links, which it
// groups by kind and gives their targets' titles. If there is no such record, the
// object is {"error":"not_found","id":…}.
func (s *Store) Get(id string, withLinks bool) (object jsontext.Value, found bool, err error) {
	var r row
	if found, err = s.load(&r, []byte(id)); !found {
		return notFound(id), false, err
	}
	links := &r.Fields[seed.Links]
	if links.Kind, links.Value = record.Null, nil; withLinks {
		links.Kind = record.JSON
		if links.Value, err = s.linksByKind(id); err != nil {
			return nil, false, err
		}
	}
	return r.AppendJSON(nil), true, s.verify()
}

func (s *Store) linksByKind(id string) (object []byte, err error) {
	const query = `SELECT to_id, title FROM theory_links LEFT JOIN theories ON id = to_id WHERE from_id = ? AND kind = ? ORDER BY to_id`
	separator := "{"
	for _, kind := range seed.LinkKinds {
		object, separator = append(object, separator+strconv.Quote(kind)+":["...), ""
		err = cmp.Or(err, s.each(query, func(stmt *sqlite3.Stmt) error {
			object = textValue(stmt.ColumnRawText(0)).AppendJSON(append(object, separator+`{"id":`...))
			object = append(textValue(stmt.ColumnRawText(1)).AppendJSON(append(object, `,"title":`...)), '}')
			separator = ","
			return nil
		}, textValue(id), textValue(kind)))
		separator = "],"
	}
	return append(object, "]}"...), err
}

// History returns every version of a record as a JSON object, oldest first, with
// the members change and changed_at. If there never was such a record, the one
// object is as for Get.
func (s *Store) History(id string) (versions []jsontext.Value, found bool, err error) {
	if !s.legacy {
		err = s.each("SELECT record, change, changed_at FROM theory_history WHERE id = ? ORDER BY number", func(stmt *sqlite3.Stmt) error {
			f, err := column(stmt, 0)
			if err == nil {
				versions = append(versions, version(f, stmt.ColumnText(1), stmt.ColumnText(2)))
			}
			return err
		}, textValue(id))
	}
	var r row
	current, loadErr := s.load(&r, []byte(id))
	if current {
		versions = append(versions, version(r.Fields, string(r.change), string(r.changedAt)))
	}
	if found = len(versions) > 0; !found {
		versions = append(versions, notFound(id))
	}
	return versions, found, cmp.Or(err, loadErr, s.verify())
}

func version(f seed.Fields, change, changedAt string) jsontext.Value {
	for _, member := range [][2]string{{"change", change}, {"changed_at", changedAt}} {
		name := []byte(member[0])
		// A field of the record's own makes way.
		if at := find(f, 0, name); at >= 0 {
			free := name
			for find(f, 0, free) >= 0 {
				free = append([]byte("original_"), free...)
			}
			f[at].Name = free
		}
		f = append(f, record.Field{Name: name, Kind: record.Text, Value: []byte(member[1])})
	}
	return f.AppendJSON(nil)
}
