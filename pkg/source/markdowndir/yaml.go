package markdowndir

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// A converter writes YAML as JSON. It works from the text of each value, since
// decoding would round long numbers and turn 007 into 7.
type converter struct {
	out     []byte
	anchors map[string][]byte // their JSON
}

func faultAt(node ast.Node, err error) *fault { return &fault{node.GetToken().Position.Line, err} }

func (c *converter) value(node ast.Node, depth int) *fault {
	switch {
	case depth > record.MaxDepth+1:
		return faultAt(node, record.ErrTooDeep)
	case len(c.out) > 8*maxFrontmatter:
		return faultAt(node, errTooLong)
	}
	switch n := node.(type) {
	case ast.MapNode:
		return c.mapping(n, depth)
	case *ast.SequenceNode:
		return c.sequence(n, depth)
	case *ast.AnchorNode:
		start := len(c.out)
		f := c.value(n.Value, depth)
		c.anchors[n.Name.GetToken().Value] = c.out[start:]
		return f
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if c.anchors[name] == nil {
			return faultAt(n, invalid("there is no anchor "+text.Quote(name)))
		}
		c.out = append(c.out, c.anchors[name]...)
	case *ast.TagNode:
		if _, isScalar := spelling(n.Value); n.Start.Value != "!!str" || !isScalar {
			return c.value(n.Value, depth)
		}
		return c.name(n.Value)
	default:
		return c.scalar(node)
	}
	return nil
}

func (c *converter) mapping(n ast.MapNode, depth int) *fault {
	c.out = append(c.out, '{')
	start := len(c.out)
	for members := n.MapRange(); members.Next(); {
		if len(c.out) > start {
			c.out = append(c.out, ',')
		}
		if members.Key().IsMergeKey() {
			return faultAt(members.Key(), invalid("merging with << is not supported"))
		}
		if f := c.name(members.Key()); f != nil {
			return f
		}
		c.out = append(c.out, ':')
		if f := c.value(members.Value(), depth+1); f != nil {
			return f
		}
	}
	c.out = append(c.out, '}')
	return nil
}

func (c *converter) sequence(n *ast.SequenceNode, depth int) *fault {
	c.out = append(c.out, '[')
	for i, element := range n.Values {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		if f := c.value(element, depth+1); f != nil {
			return f
		}
	}
	c.out = append(c.out, ']')
	return nil
}

// name appends a scalar as text, whatever it looks like.
func (c *converter) name(node ast.Node) *fault {
	s, ok := spelling(node)
	if !ok {
		return faultAt(node, invalid("a name must be plain text"))
	}
	c.out = record.AppendQuoted(c.out, []byte(s))
	return nil
}

// scalar types an unquoted value as JSON would, and leaves dates and the like as text.
func (c *converter) scalar(node ast.Node) *fault {
	s, _ := spelling(node)
	_, isBlock := node.(*ast.LiteralNode)
	switch kind := node.GetToken().Type; {
	case isBlock || kind == token.SingleQuoteType || kind == token.DoubleQuoteType:
		return c.name(node)
	case node.Type() == ast.NullType:
		s = "null"
	case node.Type() == ast.BoolType:
		s = strings.ToLower(s)
	case !jsonNumber.MatchString(s):
		return c.name(node)
	}
	c.out = append(c.out, s...)
	return nil
}

// spelling returns a scalar's text.
func spelling(node ast.Node) (s string, isScalar bool) {
	switch n := node.(type) {
	case *ast.LiteralNode:
		return n.Value.Value, true
	case *ast.StringNode:
		return n.Value, true
	case *ast.NullNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value, true
	}
	return "", false
}
