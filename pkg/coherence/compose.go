package coherence

import (
	"fmt"
	"slices"

	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/text"
)

// A Composition says whether one source's output fits another's input.
type Composition struct {
	jsonl.Header
	Composable bool `json:"composable"`
	From       struct {
		Name   string  `json:"name"`
		Schema *string `json:"output_schema"`
	} `json:"from"`
	To struct {
		Name   string  `json:"name"`
		Schema *string `json:"input_schema"`
	} `json:"to"`
	Reason string `json:"reason"`
	// Adapter is "OUT -> IN" if both schemas are declared, and differ.
	Adapter *string `json:"adapter_needed"`
}

// Compose compares the declared schemas of two sources, reachable or not.
func Compose(lines []*fingerprint.Line, from, to string) *Composition {
	c := &Composition{Header: jsonl.Header{Type: "composition", V: 1}}
	c.From.Name, c.To.Name = from, to
	i := slices.IndexFunc(lines, func(l *line) bool { return l.Name == from })
	j := slices.IndexFunc(lines, func(l *line) bool { return l.Name == to })
	if i >= 0 && lines[i].OutputSchema != "" {
		c.From.Schema = &lines[i].OutputSchema
	}
	if j >= 0 && lines[j].InputSchema != "" {
		c.To.Schema = &lines[j].InputSchema
	}
	switch {
	case i < 0:
		c.Reason = fmt.Sprintf("unknown source %s; there are %s", text.Quote(from), text.List(namesOf(lines)))
	case j < 0:
		c.Reason = fmt.Sprintf("unknown source %s; there are %s", text.Quote(to), text.List(namesOf(lines)))
	case c.From.Schema == nil:
		c.Reason = fmt.Sprintf("the output_schema of %s is undeclared", from)
	case c.To.Schema == nil:
		c.Reason = fmt.Sprintf("the input_schema of %s is undeclared", to)
	case *c.From.Schema != *c.To.Schema:
		c.Reason = fmt.Sprintf("%s gives %s, and %s takes %s", from, *c.From.Schema, to, *c.To.Schema)
		c.Adapter = new(*c.From.Schema + " -> " + *c.To.Schema)
	default:
		c.Composable, c.Reason = true, fmt.Sprintf("%s gives %s, which %s takes", from, *c.From.Schema, to)
	}
	return c
}
