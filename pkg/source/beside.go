package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source/paging"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// Complete returns the outcome of the source's only table with what stands beside that.
// It fails if the source is a saved page of an answer that has further ones.
func (s *Source) Complete(ctx context.Context, read Entry, outcome Outcome) (Outcome, error) {
	beside, err := s.Beside(ctx, read)
	outcome.Add(beside)
	if err != nil || s.isAnswer || s.spec.isOneOfPages {
		return outcome, err
	}
	return outcome, s.rewordError(RefusePage(s.spec, outcome.Paging))
}

// RefusePage fails if signs say that a saved document has only some of the records.
func RefusePage(spec Spec, signs paging.Signs) error {
	sign := signs.SaysMore()
	if sign == "" || ConfigOf[paging.Config](spec.Options).Paging != "" {
		return nil
	}
	return fmt.Errorf("%s: %s, so this is not all the records; save every page and name them with a quoted glob, "+
		"or pass --with paging=none", cmp.Or(Redact(spec.Location), spec.Name), sign)
}

// Beside returns what the source holds beside the tables that are read. Whatever was listed and not
// delivered is unread, unless it has no data of its own or the user has left it out. #* leaves out nothing.
func (s *Source) Beside(ctx context.Context, read ...Entry) (Outcome, error) {
	outcome := Outcome{Warnings: slices.Clone(s.Warnings)}
	if s.spec.NamesOne() {
		return s.rewordOutcome(outcome), nil
	}
	location := Redact(s.spec.Location)
	if s.Caveat != "" && !s.spec.includesOnly(s.Tables) {
		hidden := Unread{Where: location, What: "table", Why: "or more, perhaps: " + s.Caveat, IsUnknown: true}
		hidden.Remedy = "--with include=TABLE for each table"
		if len(read) == 1 {
			hidden.Remedy = location + "#" + text.Escape(read[0].Name)
		}
		outcome.Unread = append(outcome.Unread, hidden)
	}
	var withoutData []Entry
	for _, entry := range s.passedOver(read) {
		unread, err := s.unreadOf(ctx, entry)
		if err != nil {
			return outcome, s.rewordError(err)
		}
		if len(unread) == 0 {
			withoutData = append(withoutData, entry)
		}
		for _, piece := range unread {
			piece.Where, piece.Remedy = location, cmp.Or(piece.Remedy, s.remedyFor(entry, read))
			outcome.Unread = append(outcome.Unread, piece)
		}
	}
	outcome.Warn(s.noteSecondary(withoutData)...)
	outcome.Warn(s.noteNotChosen(read)...)
	return s.rewordOutcome(outcome), nil
}

func (s *Source) unreadOf(ctx context.Context, entry Entry) ([]Unread, error) {
	switch {
	case s.spec.Describes:
		return nil, nil
	case entry.IfPaired && s.spec.IsAlone:
		return []Unread{s.digestPaired(ctx, entry)}, context.Cause(ctx)
	case entry.Unread == nil:
		return nil, nil
	}
	return entry.Unread(ctx)
}

// digestPaired stands for a table that counts if a source in another call has it too.
func (s *Source) digestPaired(ctx context.Context, entry Entry) Unread {
	piece := Unread{What: strings.TrimPrefix(entry.Secondary, "a "), Name: entry.Name}
	piece.Within = Container(piece.What + " " + entry.Name)
	table, err := s.Open(ctx, entry)
	if err == nil {
		defer table.Close()
		var canonical record.Canonical
		var row []byte
		_, err = table.Read(ctx, func(rec *record.Record) error {
			row = row[:0]
			for i, field := range rec.Fields {
				row = append(stream.AppendSized(row, field.Name), byte(field.Kind))
				row = stream.AppendSized(row, canonical.Append(nil, &rec.Fields[i]))
			}
			piece.Digest.Add(record.Hash(row))
			return nil
		})
	}
	piece.IsUnknown = err != nil
	return piece
}

// passedOver returns the listed entries that the spec's Part stands for, and that are not among read.
func (s *Source) passedOver(read []Entry) []Entry {
	type identity struct{ name, fullName string }
	isRead := map[identity]bool{}
	for _, entry := range read {
		isRead[identity{entry.Name, entry.FullName}] = true
	}
	matches := s.spec.matcher()
	return filter(s.counted(), func(e Entry) bool {
		return !e.Unlisted && !isRead[identity{e.Name, e.FullName}] && matches(e)
	})
}

// remedyFor returns how a user can say that an entry is not meant, beside those that were read.
func (s *Source) remedyFor(entry Entry, read []Entry) string {
	location := Redact(s.spec.Location)
	switch {
	case entry.IfPaired:
		return "a call with both sources, or " + location + "#TABLE"
	case s.spec.Part == "" && len(read) == 1:
		return location + "#" + read[0].Name
	}
	return "--with exclude=" + text.ShellWord(entry.Name)
}

// noteNotChosen names the tables that include and exclude have left out, since a pattern may take more than was meant.
func (s *Source) noteNotChosen(read []Entry) []Warning {
	counted := Names(slices.Concat(s.counted(), read))
	names := slices.DeleteFunc(Names(s.spec.byPart(s.Tables)), func(name string) bool { return slices.Contains(counted, name) })
	if len(names) == 0 {
		return nil
	}
	return []Warning{Notef("%s: left out by include or exclude: %s", s.spec.Name, text.List(names))}
}

// noteSecondary names entries, by what they are.
func (s *Source) noteSecondary(entries []Entry) (notes []Warning) {
	for len(entries) > 0 {
		first := entries[0]
		isAlike := func(e Entry) bool { return e.Secondary == first.Secondary }
		note := Notef("%s: left out as %s: %s",
			s.spec.Name, cmp.Or(first.Secondary, "no table of records"), text.List(Names(filter(entries, isAlike))))
		if first.Secondary == View {
			note.Text += fmt.Sprintf("; name one to read it, as in %s#%s", Redact(s.spec.Location), text.Escape(first.Name))
		}
		notes = append(notes, note)
		entries = slices.DeleteFunc(entries, isAlike)
	}
	return notes
}
