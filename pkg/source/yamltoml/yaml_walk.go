package yamltoml

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"seedpipe/pkg/record"
	"seedpipe/pkg/record/value"
	"seedpipe/pkg/text"
)

// maxMerged bounds the members that << may copy in one document.
const maxMerged = 4_000_000

// A walker turns the parser's nodes into a tree, with aliases and merges resolved.
type walker struct {
	masks     *masker
	firstLine int
	// aliased has each node that an alias refers to, and its tree once that is whole.
	aliased map[*yaml.Node]*Node
	merged  int
	repeats []Member
}

func newWalker(root *yaml.Node, masks *masker, firstLine int) *walker {
	w := &walker{masks: masks, firstLine: firstLine, aliased: map[*yaml.Node]*Node{}}
	w.findAliases(root)
	return w
}

func (w *walker) findAliases(from *yaml.Node) {
	if from.Kind == yaml.AliasNode {
		w.aliased[from.Alias] = nil
	}
	for _, child := range from.Content {
		w.findAliases(child)
	}
}

func (w *walker) line(from *yaml.Node) int { return from.Line + w.firstLine - 1 }

func (w *walker) isAliased(from *yaml.Node) bool {
	_, aliased := w.aliased[from]
	return aliased
}

func (w *walker) value(from *yaml.Node, depth int) (n *Node, err error) {
	if depth > MaxDepth {
		return nil, &Error{Line: w.line(from), Err: record.ErrTooDeep}
	}
	switch from.Kind {
	case yaml.AliasNode:
		if w.aliased[from.Alias] == nil {
			return nil, Errorf(w.line(from), "an alias stands inside the value that it refers to")
		}
		return w.aliased[from.Alias], nil
	case yaml.SequenceNode:
		n, err = w.list(from, depth)
	case yaml.MappingNode:
		n, err = w.mapping(from, depth)
	default:
		n = w.scalar(from)
	}
	if err != nil {
		return nil, err
	}
	tag := w.ownTag(from)
	if tag != "" && from.Kind != yaml.ScalarNode {
		tagged := Member{Name: tag, Line: n.Line, Value: n}
		n = &Node{Shape: Mapping, Line: n.Line, Members: []Member{tagged}}
	}
	if w.isAliased(from) {
		w.aliased[from] = n
	}
	return n, nil
}

var standardTags = []string{
	"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp",
	"!!map", "!!seq", "!!set", "!!omap", "!!pairs", "!!merge",
}

// ownTag returns a node's tag if that is part of its value.
func (w *walker) ownTag(from *yaml.Node) string {
	if w.masks.dialect == Standard || from.Style&yaml.TaggedStyle == 0 || slices.Contains(standardTags, from.Tag) {
		return ""
	}
	return w.masks.restore(from.Tag, false)
}

func isUnquoted(from *yaml.Node) bool {
	return from.Kind == yaml.ScalarNode && from.Style&^yaml.TaggedStyle == 0
}

// isOmitted reports whether nothing at all was written for a value.
func isOmitted(from *yaml.Node) bool {
	return from.Kind == yaml.ScalarNode && from.Style == 0 && from.Value == "" && from.Anchor == ""
}

func (w *walker) scalar(from *yaml.Node) *Node {
	written := w.masks.restore(from.Value, from.Style&yaml.DoubleQuotedStyle != 0)
	lead := w.ownTag(from)
	if w.masks.dialect != Standard && from.Anchor != "" && isUnquoted(from) && !w.isAliased(from) {
		lead = joinWords("&"+w.masks.restore(from.Anchor, false), lead)
	}
	isString := from.Style&yaml.TaggedStyle != 0 && from.Tag == "!!str"
	if lead != "" || isString || !isUnquoted(from) {
		return &Node{Shape: Scalar, Line: w.line(from), Text: joinWords(lead, written)}
	}
	return unquoted(written, w.line(from))
}

func joinWords(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}

func unquoted(written string, line int) *Node {
	literal := Literal(written)
	if literal == "null" {
		return &Node{Shape: Null, Line: line, Text: written}
	}
	return &Node{Shape: Scalar, Line: line, Text: written, Literal: literal}
}

// Literal returns the JSON of an unquoted value that is null, a boolean or a
// number as JSON spells it. For all else, such as a date, 007 or no, it returns "".
func Literal(written string) string {
	switch written {
	case "", "~", "null", "Null", "NULL":
		return "null"
	case "true", "True", "TRUE":
		return "true"
	case "false", "False", "FALSE":
		return "false"
	}
	if value.IsNumber([]byte(written)) {
		return written
	}
	return ""
}

func (w *walker) list(from *yaml.Node, depth int) (*Node, error) {
	n := &Node{Shape: List, Line: w.line(from)}
	for _, child := range from.Content {
		item, err := w.value(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.Items = append(n.Items, item)
	}
	return n, nil
}

func (w *walker) mapping(from *yaml.Node, depth int) (*Node, error) {
	n := &Node{Shape: Mapping, Line: w.line(from), Members: make([]Member, 0, len(from.Content)/2)}
	uses := map[string]int{}
	var bases []*Node
	for pair := range slices.Chunk(from.Content, 2) {
		member, err := w.member(from, pair[0], pair[1], depth)
		if err != nil {
			return nil, err
		}
		if member.Name == "<<" && isUnquoted(pair[0]) {
			bases, err = appendBases(bases, member)
		} else {
			err = w.add(n, member, uses)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, base := range bases {
		w.merged += len(base.Members)
		if w.merged > maxMerged {
			return nil, Errorf(n.Line, "<< copies more members than the limit of %s", text.Number(maxMerged))
		}
		for _, member := range base.Members {
			if uses[member.Name] == 0 {
				uses[member.Name] = 1
				n.Members = append(n.Members, member)
			}
		}
	}
	return n, nil
}

// unspaced matches {name:value}, which YAML takes for a key without a value.
var unspaced = text.LazyRegexp(`^([A-Za-z_][\w-]*):([^/].*)$`)

func (w *walker) member(parent, keyNode, valueNode *yaml.Node, depth int) (Member, error) {
	line := w.line(keyNode)
	key, err := w.value(keyNode, depth+1)
	if err != nil {
		return Member{}, err
	}
	if key.Shape == List || key.Shape == Mapping {
		return Member{}, Errorf(line, "a key must be plain text, not %s", key.Shape)
	}
	if parent.Style&yaml.FlowStyle != 0 && isUnquoted(keyNode) && isOmitted(valueNode) {
		parts := unspaced().FindStringSubmatch(key.Text)
		if parts != nil {
			return Member{Name: parts[1], Line: line, Value: unquoted(parts[2], line)}, nil
		}
	}
	value, err := w.value(valueNode, depth+1)
	return Member{Name: key.Text, Line: line, Value: value}, err
}

// add appends a member. uses counts how often each name has been given.
func (w *walker) add(mapping *Node, member Member, uses map[string]int) error {
	given := member.Name
	if uses[given] > 0 && w.masks.dialect != Prose {
		return Errorf(member.Line, "the key %s is given twice", text.Quote(given))
	}
	for uses[member.Name] > 0 {
		uses[given]++
		member.Name = fmt.Sprintf("%s (%d)", given, uses[given])
	}
	if member.Name != given {
		w.repeats = append(w.repeats, member)
	}
	uses[member.Name] = 1
	mapping.Members = append(mapping.Members, member)
	return nil
}

// appendBases appends the mappings that a member called << merges.
func appendBases(bases []*Node, merge Member) ([]*Node, error) {
	more := []*Node{merge.Value}
	if merge.Value.Shape == List {
		more = merge.Value.Items
	}
	for _, base := range more {
		if base.Shape != Mapping && base.Shape != Null {
			return nil, Errorf(merge.Line, "<< merges mappings, not %s", base.Shape)
		}
	}
	return append(bases, more...), nil
}
