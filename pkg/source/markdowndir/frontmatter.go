package markdowndir

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	yamlparser "github.com/goccy/go-yaml/parser"

	"seedpipe/pkg/record"
)

// maxFrontmatter bounds the YAML parser, which takes hundreds of bytes for each
// one that it reads, and the JSON that aliases may expand to.
const maxFrontmatter = 1 << 20

// maxRepairs bounds how often one frontmatter is parsed again.
const maxRepairs = 50

var (
	errTooLong = errors.New("the frontmatter is larger than the limit of 1 MiB")
	// setting matches the line with which frontmatter starts, and a rule above prose does not.
	setting = regexp.MustCompile(`^\s*(\{|[^\s#*>\[-][^:]*:(\s|$)|[\w-]+:[^/])`)
	// untidy matches a setting whose value people leave unquoted, though YAML forbids
	// it: prose with a colon, a template's {{date}}, a glob, a [tag] before words, or several [[links]].
	untidy = regexp.MustCompile(`^( *[^\s#:"'-][^:\n]*: +)([^\s"'\[{|>&!#][^#\n]*:(?: .*)?|(?:\{\{|\*[*./]|[@` + "`" + `]|\[[^\[\]]*\] +[^\s#]|\[\[.*\]\][^\]\n]*[^\]\s]).*)$`)
)

// split cuts a note, whose lines end in LF, at the end of its frontmatter.
func split(note []byte) (frontmatter, body []byte, err error) {
	first, rest, _ := bytes.Cut(note, []byte("\n"))
	if string(bytes.TrimRight(first, " \t")) != "---" {
		return nil, note, nil
	}
	size, hasSetting := 0, false
	for line := range bytes.Lines(rest) {
		switch trimmed := bytes.TrimRight(line, " \t\n"); {
		case string(trimmed) == "---" || string(trimmed) == "...":
			return rest[:size], rest[size+len(line):], nil
		case hasSetting || len(trimmed) == 0 || trimmed[0] == '#':
		case setting.Match(trimmed):
			hasSetting = true
		default:
			return nil, note, nil
		}
		size += len(line)
	}
	if hasSetting {
		return nil, nil, errors.New("the frontmatter is never closed; the file is cut off, or a line of --- is missing")
	}
	return nil, note, nil
}

// A fault is an error on a line of the frontmatter, counted from 1.
type fault struct {
	line int
	err  error
}

// toJSON returns the frontmatter's settings as a JSON object.
func toJSON(frontmatter string) ([]byte, *fault) {
	if len(frontmatter) > maxFrontmatter {
		return nil, &fault{0, errTooLong}
	}
	if strings.Count(frontmatter, ": ")+strings.Count(frontmatter, ":\n") > record.MaxNames { // They cost the parser their square.
		return nil, &fault{0, record.ErrTooManyNames}
	}
	fields, f := convert(frontmatter)
	for repairs := 0; f != nil && repairs < maxRepairs; repairs++ {
		// Only the line at fault: one like it may stand inside a block of text.
		lines := strings.Split(frontmatter, "\n")
		at := min(max(f.line, 1), len(lines)) - 1
		m := untidy.FindStringSubmatch(lines[at])
		if m == nil {
			break
		}
		lines[at] = m[1] + "'" + strings.ReplaceAll(strings.TrimSpace(m[2]), "'", "''") + "'"
		frontmatter = strings.Join(lines, "\n")
		fields, f = convert(frontmatter)
	}
	return fields, f
}

func convert(frontmatter string) (fields []byte, f *fault) {
	if nesting(frontmatter) > record.MaxDepth {
		return nil, &fault{0, record.ErrTooDeep}
	}
	file, err := yamlparser.ParseBytes([]byte(frontmatter), 0)
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return nil, &fault{e.GetToken().Position.Line, invalid(e.GetMessage())}
	} else if err != nil {
		return nil, &fault{0, invalid(err.Error())}
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return []byte("{}"), nil
	}
	c := converter{anchors: map[string][]byte{}}
	if _, ok := file.Docs[0].Body.(ast.MapNode); !ok || len(file.Docs) > 1 {
		return nil, &fault{1, invalid("it is not a list of name: value lines")}
	}
	f = c.value(file.Docs[0].Body, 1)
	return c.out, f
}

func invalid(cause string) error {
	return fmt.Errorf("the frontmatter is not valid YAML: %s; put a value with special characters in quotes", cause)
}

// nesting estimates the depth of brackets and of "- - -", before the parser
// takes time and memory by the square of it.
func nesting(frontmatter string) (deepest int) {
	depth := 0
	for line := range strings.Lines(frontmatter) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " -?"))]
		deepest = max(deepest, strings.Count(indent, "- ")+strings.Count(indent, "? "))
		for _, c := range line {
			switch c {
			case '[', '{':
				depth++
			case ']', '}':
				depth = max(depth-1, 0)
			}
			deepest = max(deepest, depth)
		}
	}
	return deepest
}
