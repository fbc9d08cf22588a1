package vault

import (
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source/yamltoml"
	"seedpipe/pkg/store"
	"seedpipe/pkg/text"
)

// setField edits frontmatter, which has its delimiters, and makes it if it is empty.
func setField(frontmatter string, e store.Edit) (string, error) {
	if strings.HasPrefix(frontmatter, "{") {
		return setJSON(frontmatter, e)
	}
	if frontmatter == "" {
		frontmatter = "---\n---\n"
	}
	lines := strings.Split(strings.TrimSuffix(frontmatter, "\n"), "\n")
	settings := lines[1 : len(lines)-1]
	var s syntax = yaml{}
	if strings.HasPrefix(frontmatter, "+++") {
		s = toml{}
	}
	entries, end := s.entries(settings)
	isWanted := func(other entry) bool { return strings.EqualFold(other.name, string(e.To.Name)) }
	old := entry{start: end, end: end}
	at := slices.IndexFunc(entries, isWanted)
	if at >= 0 {
		old = entries[at]
	}
	var written []string
	if e.To.Kind != record.Null {
		written = s.write(old, e)
	}
	lines = slices.Concat(lines[:1], settings[:old.start], written, settings[old.end:], lines[len(lines)-1:])
	return strings.Join(lines, "\n") + "\n", nil
}

// A syntax knows the lines between two delimiters.
type syntax interface {
	// entries returns the settings at the top level, and the line before which one more goes.
	entries(lines []string) (all []entry, end int)
	// write returns the lines that replace those of old, which has none if the setting is new.
	write(old entry, e store.Edit) []string
}

// An entry is one setting.
type entry struct {
	name string
	// start and end are its lines' place.
	start, end int
	// Its first line is lead, value and comment; below are the others. The lead ends in the sign and its spaces.
	lead, value, comment string
	below                []string
}

// entryAt takes the groups of a pattern that matched the first line: the lead, the key, and the rest.
func entryAt(start int, groups []string) entry {
	e := entry{name: strings.Trim(groups[2], `"'`), start: start, end: start + 1, lead: groups[1]}
	e.value = beforeComment().FindString(groups[3])
	e.comment = groups[3][len(e.value):]
	return e
}

// beforeComment matches a value: words, and quotations that begin one. A first word such as #ff0000 is no comment.
var beforeComment = text.LazyRegexp(`^(#\S.*|([\s\[{,]*("(\\.|[^"\\])*"|'(''|[^'])*')|\s*[^\s#][^\s,]*)*)`)

// commentsBelow returns the comments of a value's further lines, which outlive it. In a block of text there are none.
func (e entry) commentsBelow() (comments []string) {
	if strings.HasPrefix(e.value, "|") || strings.HasPrefix(e.value, ">") || strings.HasPrefix(e.value, `"""`) ||
		strings.HasPrefix(e.value, "'''") {
		return nil
	}
	for _, line := range e.below {
		content := strings.TrimLeft(line, " \t")
		comment := strings.TrimSpace(content[len(beforeComment().FindString(content)):])
		if comment != "" {
			comments = append(comments, line[:len(line)-len(content)]+comment)
		}
	}
	return comments
}

// withValue returns the first line with another value, which may be empty.
func (e entry) withValue(value string) string {
	lead, comment := e.lead, e.comment
	switch {
	case value == "":
		lead = strings.TrimRight(lead, " \t")
	case strings.HasSuffix(lead, ":"):
		lead += " "
	}
	if strings.HasPrefix(comment, "#") {
		comment = " " + comment
	}
	return lead + value + comment
}

type yaml struct{}

var (
	yamlKey  = text.LazyRegexp(`^(("[^"]*"|'[^']*'|[^\s#\-\]}].*?)\s*:(?:\s+|$))(.*)`)
	yamlItem = text.LazyRegexp(`^\s*-\s+`)
)

func (yaml) entries(lines []string) (all []entry, end int) {
	for at, line := range lines {
		groups := yamlKey().FindStringSubmatch(line)
		switch {
		case groups != nil:
			all = append(all, entryAt(at, groups))
		case len(all) > 0 && strings.TrimSpace(line) != "" && line[0] != '#':
			last := &all[len(all)-1]
			last.end, last.below = at+1, lines[last.start+1:at+1]
		}
	}
	return all, len(lines)
}

// write keeps to the style of the old value. A new list has an item on each line, as Obsidian writes it.
func (y yaml) write(old entry, e store.Edit) []string {
	if old.lead == "" {
		old.lead = yamlText(string(e.To.Name), false) + ": "
	}
	value := e.To.AppendJSON(nil)
	items := itemsOf(value)
	if len(items) > 0 && !strings.HasPrefix(old.value, "[") {
		return append([]string{old.withValue("")}, y.list(old, itemsOf(e.From.AppendJSON(nil)), items)...)
	}
	written := yamlValue(value)
	if e.To.Kind == record.Text && strings.HasPrefix(old.value, `"`) {
		written = quoted(string(e.To.Value))
	}
	return append([]string{old.withValue(written)}, old.commentsBelow()...)
}

// list returns the lines of items. Those that stay keep their lines, and the comments above them.
func (yaml) list(old entry, oldItems, items []string) []string {
	bullet := "  - "
	var chunks []string
	above := ""
	for _, line := range old.below {
		found := yamlItem().FindString(line)
		content := strings.TrimSpace(line)
		switch {
		case found != "" && (chunks == nil || found == bullet):
			bullet = found
			chunks = append(chunks, above+line)
			above = ""
		case content == "" || content[0] == '#' || chunks == nil:
			above += line + "\n"
		default:
			chunks[len(chunks)-1] += "\n" + above + line
			above = ""
		}
	}
	create := func(at int) string { return bullet + yamlValue([]byte(items[at])) }
	if len(chunks) != len(oldItems) || len(chunks) == 0 {
		return append(splice(nil, nil, items, create), old.commentsBelow()...)
	}
	lines := splice(chunks, oldItems, items, create)
	if above != "" {
		lines = append(lines, strings.TrimSuffix(above, "\n"))
	}
	return lines
}

type toml struct{}

var (
	tomlKey  = text.LazyRegexp(`^(\s*("[^"]*"|'[^']*'|[\w.-]+)\s*=\s*)(.*)`)
	tomlDate = text.LazyRegexp(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?$`)
)

// entries ends at the first table. A value goes on until it is whole.
func (toml) entries(lines []string) (all []entry, end int) {
	isWhole := func(e entry) bool {
		_, err := yamltoml.ParseTOML([]byte(strings.Join(lines[e.start:e.end], "\n")))
		return err == nil
	}
	for at := 0; at < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[at]), "["); at++ {
		groups := tomlKey().FindStringSubmatch(lines[at])
		if groups == nil {
			continue
		}
		e := entryAt(at, groups)
		for e.end < len(lines) && !isWhole(e) {
			e.end++
		}
		e.below = lines[at+1 : e.end]
		all = append(all, e)
		at, end = e.end-1, e.end
	}
	return all, end
}

func (toml) write(old entry, e store.Edit) []string {
	if old.lead == "" {
		old.lead = tomlName(string(e.To.Name)) + " = "
	}
	written := tomlValue(e.To.AppendJSON(nil))
	if tomlDate().MatchString(old.value) && tomlDate().Match(e.To.Value) {
		written = string(e.To.Value)
	}
	return append([]string{old.withValue(written)}, old.commentsBelow()...)
}

func setJSON(frontmatter string, e store.Edit) (string, error) {
	document, err := hujson.Parse([]byte(frontmatter))
	if err != nil {
		return "", err
	}
	object, isObject := document.Value.(*hujson.Object)
	if !isObject {
		return "", errors.New("its frontmatter is no JSON object")
	}
	at := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		name, _ := m.Name.Value.(hujson.Literal)
		return strings.EqualFold(name.String(), string(e.To.Name))
	})
	value := hujson.Literal(e.To.AppendJSON(nil))
	switch {
	case at >= 0 && e.To.Kind == record.Null:
		object.Members = slices.Delete(object.Members, at, at+1)
	case at >= 0:
		object.Members[at].Value.Value = value
	case e.To.Kind != record.Null && len(object.Members) > 0:
		member := object.Members[len(object.Members)-1] // It has the white space to follow.
		member.Name.Value, member.Value.Value = hujson.String(string(e.To.Name)), value
		object.Members = append(object.Members, member)
	}
	if len(object.Members) == 0 {
		return "", nil
	}
	object.Members[len(object.Members)-1].Value.AfterExtra = nil // Any would stand for a last comma.
	return document.String(), nil
}
