package vault

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"seedpipe/pkg/source/folder"
	"seedpipe/pkg/store"
	"seedpipe/pkg/stream"
	"seedpipe/pkg/text"
)

// A note is a file's text in the one form that is edited, and what it takes to save it as it was saved.
// The zero value is a new file.
type note struct {
	// text has no byte order mark, and each of its lines ends in LF.
	text string
	// lines are the file's, as they stand in text, and ends has what ends each in the file.
	lines, ends []string
	mark        string
	endsInLine  bool
}

var lineWithEnd = text.LazyRegexp(`([^\r\n]*)(\r\n|\r|\n|$)`)

func noteOf(content string) (note, error) {
	if !utf8.ValidString(content) || stream.IsWide([]byte(content)) {
		return note{}, errors.New("the note is not plain UTF-8, as a patch needs; make the change by hand")
	}
	rest := stream.TrimMark(content)
	n := note{mark: strings.TrimSuffix(content, rest)}
	for _, parts := range lineWithEnd().FindAllStringSubmatch(rest, -1) {
		if parts[0] != "" {
			n.lines = append(n.lines, parts[1]+"\n")
			n.ends = append(n.ends, parts[2])
			n.endsInLine = parts[2] == ""
		}
	}
	n.text = strings.Join(n.lines, "")
	return n, nil
}

// saved returns the file. A line that has not changed keeps its end, and any other gets that of the first.
func (n note) saved() string {
	usual := "\n"
	if len(n.ends) > 0 && n.ends[0] != "" {
		usual = n.ends[0]
	}
	lines := slices.Collect(strings.Lines(n.text))
	ends := splice(n.ends, n.lines, lines, func(int) string { return "" })
	var file strings.Builder
	file.WriteString(n.mark)
	for i, line := range lines {
		file.WriteString(strings.TrimSuffix(line, "\n"))
		switch {
		case i == len(lines)-1 && n.endsInLine:
		case ends[i] == "":
			file.WriteString(usual)
		default:
			file.WriteString(ends[i])
		}
	}
	return file.String()
}

// splice returns a value for each item of to: its own of values, if from has the item too, or else what create gives.
func splice(values, from, to []string, create func(at int) string) (spliced []string) {
	next := 0
	for _, d := range lcs.DiffLines(from, to) {
		spliced = append(spliced, values[next:d.Start]...)
		for at := d.ReplStart; at < d.ReplEnd; at++ {
			spliced = append(spliced, create(at))
		}
		next = d.End
	}
	return append(spliced, values[next:]...)
}

func (n note) edit(edits []store.Edit) (note, error) {
	frontmatter, below, err := folder.CutFrontmatter(n.text)
	if err != nil {
		return n, err
	}
	for _, e := range edits {
		if string(e.To.Name) == "body" {
			below = replaceBody(below, e)
			continue
		}
		if frontmatter, err = setField(frontmatter, e); err != nil {
			return n, err
		}
	}
	n.text = frontmatter + below
	return n, nil
}

// replaceBody keeps the blank lines around the body.
func replaceBody(below string, e store.Edit) string {
	old, body := folder.AsBody(below), folder.AsBody(string(e.To.Value))
	if old != "" {
		return strings.Replace(below, old, body, 1)
	}
	// The record of a note without a body has its name there. Text that was added to it goes in alone.
	added, isAdded := strings.CutPrefix(body, string(e.From.Value)+"\n")
	if isAdded {
		body = folder.AsBody(added)
	}
	return below + body + "\n"
}
