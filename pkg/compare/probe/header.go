package probe

import (
	"fmt"
	"slices"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/record"
	"seedpipe/pkg/record/value"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/header"
)

// checkHeader has package header judge the first row, and keeps the cells that may be data from going unchecked.
func (g *reading) checkHeader() error {
	if g.schema.Header == header.Declared {
		return nil
	}
	isOnlyRow := g.result.Count+g.report.Unselected == 0
	doubt, err := header.Evidence{
		Origin: g.schema.Header, Columns: g.schema.Columns, IsOnlyRow: isOnlyRow,
		IsKeyed: !g.plan.NoKey, NamesKey: g.headerNamesKey(), IsUnlikeOthers: g.sharesNoColumnWithALender(),
	}.Judge()
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", g.line.Name, err)
	case doubt == header.NoDoubt:
		if isOnlyRow && !g.IsShard {
			g.leaveOutColumns()
		}
		return nil
	case g.IsShard:
		// Each shard repeats the header, so a sum of them would differ from that of one file. The layouts cover it.
	case doubt == header.AllNames:
		g.leaveOutHeader(foldAll(g.Rules, g.reader.Columns))
	case doubt == header.AllCells:
		g.leaveOutHeader(g.schema.Columns)
	default:
		g.leaveOutHeader(g.emptyColumns())
	}
	g.noteHeader()
	return nil
}

// leaveOutColumns holds a header without rows against another, since it is all that either file has.
// The remedy names no column, because a verdict shows the remedies of equal columns too.
func (g *reading) leaveOutColumns() {
	for _, name := range g.emptyColumns() {
		g.headerCells = append(g.headerCells, source.Unread{
			What: "column", Name: name, Within: "header without rows",
			Digest: record.HashString(name), Remedy: "--ignore COLUMN",
		})
	}
}

// noteHeader makes the check incomplete if another file's first row has other cells. Unless
// something shows that the row is a header, their letter case and separators count too.
func (g *reading) noteHeader() {
	var folded, spelt record.Sum
	for _, column := range g.schema.Columns {
		name := g.reader.Name(column)
		if column != "" && g.job.Rules.Compares(name) {
			folded.Add(record.Sum{}.Named(name))
			spelt.Add(record.Sum{}.Named(column))
		}
	}
	g.firstRow = fingerprint.Unread{}
	g.addFirstRow(fingerprint.FirstRow, folded)

	userMatchesNames := len(g.Rename) > 0 || g.plan.FoldNames && !g.FoldsUnasked
	if g.result.Count > 0 && !userMatchesNames && !g.hasColumnOfValues() && len(g.LentColumns) == 0 {
		g.addFirstRow(fingerprint.FirstRowAsSpelt, spelt)
	}
}

func (g *reading) addFirstRow(sort string, digest record.Sum) {
	pieces := g.firstRow.Hold(sort)
	pieces.EveryShard = true
	pieces.Add("the first row", digest, header.Remedy)
}

// hasColumnOfValues reports whether a column has only numbers or times below its first cell, in several rows.
func (g *reading) hasColumnOfValues() bool {
	for name, traits := range g.result.Traits {
		holdsValues := slices.Contains(traits, value.NumberType) || slices.Contains(traits, value.TimeType)
		if holdsValues && g.result.Fields[name].Count > 1 {
			return true
		}
	}
	return false
}

// emptyColumns returns the compared columns in which no record has a value, so that no hash covers their names.
func (g *reading) emptyColumns() []string {
	return slices.DeleteFunc(slices.Clone(g.reader.Columns), func(name string) bool {
		return !g.job.Rules.Compares(name) || g.result.Fields[fingerprint.ShowKey([]byte(name))].Count > 0
	})
}

func (g *reading) headerNamesKey() bool {
	var names record.Record
	for _, name := range g.reader.Columns {
		names.Fields = append(names.Fields, record.Field{Name: []byte(name), Kind: record.Text})
	}
	_, err := record.NewResolver(record.Naming{Key: g.reader.Key, Exact: g.plan.Naming.Exact}).Resolve(&names)
	return err == nil
}

// sharesNoColumnWithALender reports whether another source, whose columns are no guess, has none of this one's.
func (g *reading) sharesNoColumnWithALender() bool {
	own := foldAll(g.Rules, g.reader.Columns)
	for _, theirs := range g.LentColumns {
		if !slices.ContainsFunc(theirs, func(name string) bool { return slices.Contains(own, name) }) {
			return true
		}
	}
	return false
}

// leaveOutHeader makes the check incomplete if another file has other names in its header.
func (g *reading) leaveOutHeader(names []string) {
	for _, name := range names {
		g.headerCells = append(g.headerCells, source.Unread{
			What: "cell", Why: "of the first row", Within: source.InTable,
			Digest: record.HashString(name).Named("header"), Remedy: header.Remedy,
		}.AsSaved())
	}
}
