package source

import (
	"cmp"
	"context"
	"io"
	"strings"

	"seedpipe/pkg/record"
)

// A Source is an opened Spec. It has Tables, a Summary or a Fingerprint, and is for one goroutine at a time.
type Source struct {
	// Tables are all that a #PART can name, in a stable order.
	Tables []Entry
	// Guess, if set, returns the table that is meant where no #PART is given.
	// Otherwise that is the only one that is not secondary.
	Guess func() (Entry, error)
	// HasChosen says that the reader has applied the options include and exclude itself.
	HasChosen bool
	// Caveat says why the list may lack some tables, or is empty. Unless a table is named, those are unread.
	Caveat string
	// Warnings hold for all of its tables.
	Warnings []Warning

	// Summary is what a server says of records that it does not hand over.
	Summary *Summary
	// Fingerprint is a fingerprint line that a command printed.
	Fingerprint []byte
	// Saved has lines that fprint has written. See Kinds.OpenOrSaved.
	Saved io.Reader

	// kind is what the user sees. format differs from it in a kind that carries another, such as a file in git.
	kind, format *Kind
	spec         Spec
	isAnswer     bool
	reword       func(string) string
	closers      []func() error
}

// An Entry is a table in a source's list.
type Entry struct {
	// Name is as the source spells it, without the default schema. It is empty in a source that has no parts.
	Name string
	// FullName has the schema too. It is empty where there is none.
	FullName string
	// Schema is set in a database that can have several.
	Schema string
	// Secondary says what it is if it is read only when named, such as View.
	Secondary string
	// Unlisted marks a secondary one that has no data to be missed, and so goes unmentioned.
	Unlisted bool
	// IfPaired marks a secondary one that is compared if another source has it too, such as a materialized view.
	IfPaired bool
	// Open is called through Source.Open.
	Open func(context.Context) (Table, error) `json:"-"`
	// Unread, if set, returns what stands for its data when it is passed over. A view has none of its own.
	Unread func(context.Context) ([]Unread, error) `json:"-"`
}

// OwnName is without any schema.
func (e Entry) OwnName() string {
	if e.Schema == "" {
		return e.Name
	}
	return strings.TrimPrefix(e.FullName, e.Schema+".")
}

// Names are all by which a user may mean it.
func (e Entry) Names() []string { return []string{e.Name, cmp.Or(e.FullName, e.Name), e.OwnName()} }

// View is the Secondary of a stored query.
const View = "a view"

// With returns the entry of the same table, whose Outcome includes more.
func (e Entry) With(more Outcome) Entry {
	open := e.Open
	e.Open = func(ctx context.Context) (Table, error) {
		table, err := open(ctx)
		return table.With(more), err
	}
	return e
}

// A Table is open for one reading.
type Table struct {
	Schema
	Reader
	// Narrow, if set, may be called once before Read, which then may deliver less.
	Narrow func(Request)
	// Describe, if set, knows more of its structure than the Schema does. It is called through Source.Open.
	Describe func(context.Context) (*Structure, error)
}

// With returns the same table, whose Outcome includes more.
func (t Table) With(more Outcome) Table {
	t.Reader = withOutcome{t.Reader, more}
	return t
}

type withOutcome struct {
	Reader
	more Outcome
}

func (r withOutcome) Read(ctx context.Context, sinks ...record.Sink) (Outcome, error) {
	outcome, err := r.Reader.Read(ctx, sinks...)
	outcome.Add(r.more)
	return outcome, err
}

// A Reader delivers a table's records, once.
type Reader interface {
	// Read gives every record to one of sinks, of which there is at least one. It
	// may use the first alone. A sink is called from one goroutine at a time, and
	// a lone sink gets the records in the source's order.
	Read(ctx context.Context, sinks ...record.Sink) (Outcome, error)
	// Close releases what the table holds, with or without a Read.
	Close() error
}

// A BlockReader stores its records by columns, and can deliver them so.
type BlockReader interface {
	// ReadBlocks stands in for Read.
	ReadBlocks(ctx context.Context, sinks ...record.BlockSink) (Outcome, error)
}

// ReadFunc is a Reader with nothing to close.
type ReadFunc func(ctx context.Context, sinks ...record.Sink) (Outcome, error)

// Read calls f.
func (f ReadFunc) Read(ctx context.Context, sinks ...record.Sink) (Outcome, error) {
	return f(ctx, sinks...)
}

// Close does nothing.
func (ReadFunc) Close() error { return nil }

// A Summary is a server's own account of its records.
type Summary struct {
	Count int64
	// LatestID is empty, and Categories nil, if the server does not give it.
	LatestID   string
	Categories map[string]int64
	// Payload has the type of each top-level member of the server's answer:
	// int, float, str, bool, list, dict or null.
	Payload map[string]string
}

// One returns a source that is one table without a name, which is open already. The table is closed with the
// source too, since it may never be asked for. So its Close may be called twice.
func One(table Table) *Source {
	src := &Source{Tables: []Entry{{Open: func(context.Context) (Table, error) { return table, nil }}}}
	return src.OnClose(table.Close)
}

// Kind returns what the source proved to be.
func (s *Source) Kind() KindName { return s.kind.Name }

// Container returns the class of the source, for what stands beside all of its tables.
func (s *Source) Container() Container { return s.format.Container }

// Open opens one of Tables. Each must be closed before the next is opened. One that has a name
// may be opened again, and one that fails does not keep the others from being read.
func (s *Source) Open(ctx context.Context, entry Entry) (Table, error) {
	table, err := entry.Open(ctx)
	if err != nil {
		return Table{}, s.rewordError(err)
	}
	if table.Kind == "" { // Otherwise it is a file in a folder, and its own kind has spoken.
		nature := s.format.NatureUnder(s.spec.Options)
		nature.HasNull = nature.HasNull || table.HasNull
		table.Kind, table.Nature = s.format.Name, nature
	}
	if s.spec.Describes {
		if err := table.describe(ctx, Redact(s.spec.Location)); err != nil {
			table.Close()
			return Table{}, s.rewordError(err)
		}
	}
	if s.reword != nil {
		table.Reader = rewordedReader{table.Reader, s}
	}
	return table, nil
}

// Table opens the table that the spec names. The table then owns the source, also if this fails,
// and its Outcome includes what stands beside it.
func (s *Source) Table(ctx context.Context) (table Table, err error) {
	entry, err := s.Only()
	if err == nil {
		table, err = s.Open(ctx, entry)
	}
	if err != nil {
		s.Close()
		return Table{}, err
	}
	table.Reader = onlyTable{table.Reader, s, entry}
	return table, nil
}

type onlyTable struct {
	Reader
	source *Source
	entry  Entry
}

func (t onlyTable) Read(ctx context.Context, sinks ...record.Sink) (Outcome, error) {
	outcome, err := t.Reader.Read(ctx, sinks...)
	if err != nil {
		return outcome, err
	}
	return t.source.Complete(ctx, t.entry, outcome)
}

func (t onlyTable) Close() error { return cmp.Or(t.Reader.Close(), t.source.Close()) }

// OnClose makes Close call release, after those that were given before it.
func (s *Source) OnClose(release func() error) *Source {
	s.closers = append(s.closers, release)
	return s
}

// Close releases files, connections and processes. It may be called again.
func (s *Source) Close() (err error) {
	for _, release := range s.closers {
		err = cmp.Or(err, release())
	}
	s.closers = nil
	return s.rewordError(err)
}
