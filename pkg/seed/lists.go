package seed

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/record"
)

// LinkKinds are the ways in which one record can refer to another.
var LinkKinds = [...]string{"depends", "contradicts", "generalizes", "related"}

// A Link leads to a record, which need not exist.
type Link struct {
	To, Kind []byte
}

// AppendLinks appends links, which it sorts, as the value of the field Links.
func AppendLinks(dst []byte, links []Link) []byte {
	order := func(a, b Link) int { return cmp.Or(bytes.Compare(a.To, b.To), bytes.Compare(a.Kind, b.Kind)) }
	slices.SortFunc(links, order)
	dst = append(dst, '[')
	for i, link := range links {
		if i > 0 {
			if order(link, links[i-1]) == 0 {
				continue
			}
			dst = append(dst, ',')
		}
		dst = record.AppendQuoted(append(dst, `{"to":`...), link.To)
		dst = append(record.AppendQuoted(append(dst, `,"kind":`...), link.Kind), '}')
	}
	return append(dst, ']')
}

// Links returns the record's links.
func (f Fields) Links() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for item := range items(f[Links].Value) {
			to := item[len(`{"to":`):]
			end := valueEnd(to)
			if !yield(Link{To: unquote(to[:end]), Kind: unquote(to[end+len(`,"kind":`) : len(to)-1])}) {
				return
			}
		}
	}
}

// Keywords returns the record's keywords.
func (f Fields) Keywords() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for item := range items(f[Keywords].Value) {
			if !yield(unquote(item)) {
				return
			}
		}
	}
}

func (s *shaper) keywords(f *record.Field) error {
	const want = `a list of text, such as ["a","b"]`
	list := s.parsed(f)
	if list.Kind != record.Null && (list.Kind != record.JSON || list.Value[0] != '[') {
		return s.mismatch(f, want)
	}
	out := s.arena
	separator := byte('[')
	for item := range items(list.Value) {
		out, separator = append(out, separator), ','
		switch c := item[0]; {
		case c == '"':
			out = append(out, item...)
		case s.lenient && c != '[' && c != '{' && c != 'n': // YAML makes a number of 1984.
			out = record.AppendQuoted(out, item)
		default:
			return s.mismatch(f, want)
		}
	}
	if f.Kind, f.Value = record.Null, nil; separator != '[' {
		f.Kind, f.Value = record.JSON, s.keep(append(out, ']'))
	}
	return nil
}

func (s *shaper) linkSet(f *record.Field) error {
	s.links = s.links[:0]
	if list := s.parsed(f); list.Kind != record.Null && (list.Kind != record.JSON || !s.collect(list.Value)) {
		return s.mismatch(f, `a list of {"to":ID,"kind":KIND}, where KIND is depends, contradicts, generalizes or related`)
	}
	if f.Kind, f.Value = record.Null, nil; len(s.links) > 0 {
		f.Kind, f.Value = record.JSON, s.keep(AppendLinks(s.arena, s.links))
	}
	return nil
}

// collect adds the links of a list, or of the object by kind that --get prints.
func (s *shaper) collect(value []byte) bool {
	if value[0] == '[' {
		return s.collectList(value, nil)
	}
	for member := range items(value) {
		colon := valueEnd(member)
		if list := member[colon+1:]; list[0] != '[' || !s.collectList(list, unquote(member[:colon])) {
			return false
		}
	}
	return true
}

// collectList adds links of the form {to,kind} or, given their kind, {id,title}.
func (s *shaper) collectList(list, kind []byte) bool {
	for item := range items(list) {
		if s.object.Record(item, &s.members) != nil {
			return false
		}
		link := Link{Kind: kind}
		for _, m := range s.members.Fields {
			switch name := string(m.Name); {
			case m.Kind != record.Text && m.Kind != record.Number:
				return false
			case kind == nil && name == "to", kind != nil && name == "id":
				link.To = s.keep(s.canonical.Append(s.arena, &m))
			case kind == nil && name == "kind":
				link.Kind = s.keep(append(s.arena, m.Value...))
			case kind == nil || name != "title":
				return false
			}
		}
		if len(link.To) == 0 || !slices.Contains(LinkKinds[:], string(link.Kind)) {
			return false
		}
		s.links = append(s.links, link)
	}
	return true
}

// items yields what stands between the commas of a compact array or object.
func items(container []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := container; len(rest) > len("[]"); {
			end := 1 + valueEnd(rest[1:])
			if rest[end] == ':' {
				end += 1 + valueEnd(rest[end+1:])
			}
			if !yield(rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// valueEnd returns the length of the value that starts compact JSON.
func valueEnd(data []byte) int {
	for i, depth := 0, 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			for i++; data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}'):
			return i
		case c == ']' || c == '}':
			depth--
		}
	}
	return len(data)
}

func unquote(quoted []byte) []byte {
	if quoted[0] != '"' { // in a store that was edited by hand
		return quoted
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	plain, _ := jsontext.AppendUnquote(nil, quoted) // It was parsed before.
	return plain
}
