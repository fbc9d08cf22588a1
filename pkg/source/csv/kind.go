package csv

import (
	"bytes"
	"strings"

	"seedpipe/pkg/source"
	"seedpipe/pkg/source/header"
	"seedpipe/pkg/text"
)

// Kind is the kind csv.
var Kind = &source.Kind{
	Name:       "csv",
	Nature:     source.Nature{Typing: source.OnlyText, Container: source.InTable},
	HasNull:    func(options source.Options) bool { return source.ConfigOf[config](options).Null != nil },
	Address:    source.Path,
	Config:     source.OptionsOf[config](),
	Extensions: []string{".csv", ".tsv"},
	MediaTypes: []string{"csv", "tab-separated-values"},
	Looks:      looks,
	Streams:    true,
	MayBeEmpty: true,
	Open:       open,
}

type config struct {
	source.TextConfig
	source.DelimiterConfig
	header.Config
	Quote  string  `option:"quote" choices:"none|double" help:"whether \" quotes a cell"`
	Escape string  `option:"escape" choices:"backslash" help:"a backslash escapes what follows, as in the text of COPY, mysql --batch and Spark"`
	Null   *string `option:"null" placeholder:"TEXT" help:"an unquoted cell with this text is absent, and no other is; null= reads PostgreSQL's CSV"`
	source.PartitionConfig
}

// jsonStart matches JSON records, and no header of a CSV file.
var jsonStart = text.LazyRegexp(`^(\[\s*)?\{\s*"[^"]*"\s*:`)

func looks(sample source.Sample) source.Likeness {
	switch {
	case sample.Named && !jsonStart().Match(sample.Head):
		return source.Certain
	case bytes.HasPrefix(sample.Head, []byte("[")), bytes.HasPrefix(sample.Head, []byte("{")):
		return source.Unlike
	case hasOwnOption(sample.Spec.Options), startsWithKeyColumn(sample.Head, sample.Spec.Key):
		return source.Suggestive
	}
	return source.Possible
}

// hasOwnOption reports whether the user said something that only CSV has a use for.
func hasOwnOption(options source.Options) bool {
	c := source.ConfigOf[config](options)
	return c.Delimiter != "" || len(c.Columns) > 0 || c.Quote != "" || c.Escape != "" || c.Null != nil
}

// startsWithKeyColumn is the evidence that we ask of CSV without a name. Any text,
// an error message too, would pass for a header above no rows.
func startsWithKeyColumn(head []byte, key []string) bool {
	first, _, _ := bytes.Cut(head, []byte("\n"))
	if bytes.HasPrefix(first, []byte("sep=")) { // Excel's
		return true
	}
	cells := strings.FieldsFunc(string(first), func(r rune) bool { return strings.ContainsRune(",;\t|\r", r) })
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, `" `)
	}
	row := header.NewRow(cells, 1)
	return row.HasKey([]string{"id"}) || row.HasKey(key)
}
