package jsonfile

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/paging"
	"seedpipe/pkg/text"
)

// A summary is what is kept of a value beside the records.
type summary struct {
	// hash depends neither on spacing, escapes and the spelling of numbers, nor on the order of members.
	hash record.Sum
	kind jsontext.Kind
	// These hold for all of its plain values: they are about an API's pages, they are litter,
	// or each is one of those or, in an answer, known to be harmless. An answer's paging is not in hash.
	isPaging, isLitter, isHarmless bool
	// saysSomething is set for true, and for a text or a container that is not empty.
	saysSomething bool
	// holdsObject says that an array has an object among its elements.
	holdsObject bool
}

// Hash returns the hash that a value has when it stands beside a document's array.
func Hash(json string) (record.Sum, error) {
	options := source.Options{MaxRecord: int64(len(json)) + 1}
	value, err := newWalker(strings.NewReader(json), record.Place{}, options).summarise()
	return value.hash, err
}

// summarise consumes the next value, in memory that grows only with its depth.
func (w *walker) summarise() (summary, error) {
	kind := w.json.PeekKind()
	if kind != '{' && kind != '[' {
		return w.summariseScalar()
	}
	if err := w.enter(); err != nil {
		return summary{}, err
	}
	return w.summariseRest(kind)
}

// summariseMember is summarise for the value called name, so that paging is recognised.
func (w *walker) summariseMember(name string) (summary, error) {
	w.path = append(w.path, name)
	s, err := w.summarise()
	w.path = w.path[:len(w.path)-1]
	return s, err
}

// summariseRest consumes the rest of the open object or array.
func (w *walker) summariseRest(kind jsontext.Kind) (summary, error) {
	w.nested = w.nested || w.json.StackDepth() > 2
	s := summary{kind: kind}
	var sum record.Sum
	s.isPaging, s.isLitter, s.isHarmless = true, true, true
	for i := 0; !w.atEnd(); i++ {
		if kind == '[' && w.innerArray == "" && w.json.PeekKind() == '{' {
			w.innerArray = strings.Join(w.path, ".")
		}
		name, err := w.nextName(kind, i)
		if err != nil {
			return s, err
		}
		inner, err := w.summariseMember(name)
		if err != nil {
			return s, err
		}
		s.saysSomething = true
		s.holdsObject = s.holdsObject || kind == '[' && inner.kind == '{'
		s.isPaging = s.isPaging && (inner.isPaging || inner.isLitter)
		isNested := inner.kind == '{' || inner.kind == '[' // Its name may be data.
		s.isLitter = s.isLitter && inner.isLitter && !isNested
		s.isHarmless = s.isHarmless && inner.isHarmless
		if !inner.isPaging || !w.isAnswer {
			sum.Add(inner.hash.Named(name))
		}
	}
	s.isPaging, s.isLitter = s.isPaging && s.saysSomething, s.isLitter && s.saysSomething
	w.scratch = append(w.scratch[:0], byte(kind))
	w.scratch = sum.AppendBytes(w.scratch)
	s.hash = record.Hash(w.scratch)
	return s, w.leave()
}

func (w *walker) summariseScalar() (summary, error) {
	raw, err := w.readValue()
	if err != nil {
		return summary{}, err
	}
	s := summary{kind: raw.Kind()}
	value := record.Field{Value: raw}
	switch s.kind {
	case 'n':
		value.Value = nil
	case '"':
		value = record.Field{Kind: record.Text, Value: unquote(raw)}
	case '0':
		value.Kind = record.Number
	default:
		value.Kind = record.Bool
	}
	s.saysSomething = s.kind == 't' || s.kind == '"' && len(value.Value) > 0
	if w.signs != nil && len(w.path) > 0 {
		name := w.path[len(w.path)-1]
		s.isPaging = w.sieve.MayLeadToSign(w.path) && w.signs.Member(w.path, value)
		s.isLitter = source.IsLitterMember(name)
		s.isHarmless = s.isPaging || s.isLitter || s.kind == 'n' || w.isAnswer && paging.IsHarmless(name, value)
		if w.isAnswer && s.saysSomething && strings.EqualFold(w.path[0], "errors") { // GraphQL's, beside some of the data
			w.signs.IncompleteAt = "the member " + text.Quote(w.path[0])
		}
	}
	w.scratch = append(w.scratch[:0], byte(s.kind))
	w.scratch = w.canonical.Append(w.scratch, &value)
	s.hash = record.Hash(w.scratch)
	return s, nil
}

// nextName returns the name of the next member of an open object, or else index as text.
func (w *walker) nextName(container jsontext.Kind, index int) (string, error) {
	if container == '[' {
		return strconv.Itoa(index), nil
	}
	raw, err := w.readValue()
	if err != nil {
		return "", err
	}
	return string(unquote(raw)), nil
}

// unquote returns a JSON string's text. One that is no valid text stays as it is
// written, so that two such strings do not become one.
func unquote(raw []byte) []byte {
	inside := raw[1 : len(raw)-1]
	if bytes.IndexByte(inside, '\\') < 0 {
		return inside
	}
	unquoted, err := jsontext.AppendUnquote(nil, raw)
	if err != nil {
		return inside
	}
	return unquoted
}
