package typescript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"

	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

// collect encodes the records of the module that has run.
func (m *machine) collect(ctx context.Context) (*records, error) {
	path, array, err := m.choose()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.spec.Location, err)
	}
	found := &records{name: m.spec.Location + "#" + path}
	e := encoder{machine: m}
	for i := range array.Get("length").ToInteger() {
		e.place = found.at(int(i))
		if err := errors.Join(context.Cause(ctx), e.record(array.GetIdx(i))); err != nil {
			return nil, e.place.Wrap(err)
		}
		found.json = append(found.json, bytes.Clone(e.out))
	}
	return found, nil
}

// An encoder writes values as JSON. It differs from JSON.stringify where that
// would lose something: it keeps a BigInt, NaN, a Map and a Set, and says when
// it leaves out a function.
type encoder struct {
	*machine
	place record.Place
	field string // of the record, that is being written
	out   []byte
}

func (e *encoder) record(value goja.Value) (err error) {
	e.out, e.field = e.out[:0], ""
	if value, err = e.simplify(value); err != nil {
		return err
	}
	if kind := e.describe(value); kind != "an object" {
		return fmt.Errorf("a record is an object, but this is %s", kind)
	}
	if err := e.value(value, 1); err != nil {
		return fmt.Errorf("field %s: %w", text.Quote(e.field), err)
	}
	return nil
}

// simplify returns what stands for value in JSON.
func (e *encoder) simplify(value goja.Value) (goja.Value, error) {
	object, ok := value.(*goja.Object)
	if !ok || (object.Prototype() == e.plainObject || object.ClassName() == "Array") && object.Get("toJSON") == nil {
		return value, nil
	}
	simplify, _ := goja.AssertFunction(e.sandbox.Get("simplify"))
	value, err := simplify(goja.Undefined(), object)
	if thrown, ok := errors.AsType[*goja.Exception](err); ok && goja.IsString(thrown.Value()) {
		return nil, errors.New(thrown.Value().String())
	}
	return must(value, err), nil
}

// isData reports whether a simplified value has a JSON form.
func (e *encoder) isData(value goja.Value) bool {
	_, isFunction := goja.AssertFunction(value)
	if _, isSymbol := value.(*goja.Symbol); isFunction || isSymbol {
		e.note("field "+e.field, fmt.Sprintf("%s: a function or a symbol in the field %s is left out, here and in any later record", e.place, text.Quote(e.field)))
		return false
	}
	return value != nil && !goja.IsUndefined(value)
}

// value appends a simplified value that is data.
func (e *encoder) value(value goja.Value, depth int) (err error) {
	switch v := value.(type) {
	case goja.String:
		e.out = appendString(e.out, v)
	case *goja.Object:
		if depth > record.MaxDepth {
			return fmt.Errorf("%w, or holds itself", record.ErrTooDeep)
		}
		if e.isArray(v) {
			err = e.array(v, depth)
		} else {
			err = e.object(v, depth)
		}
	default:
		if goja.IsNaN(v) || goja.IsInfinity(v) { // Text, as from a database.
			e.out = record.AppendQuoted(e.out, []byte(v.String()))
		} else {
			e.out = append(e.out, v.String()...)
		}
	}
	if err == nil && int64(len(e.out)) > e.spec.MaxRecord {
		return record.TooLarge(e.spec.MaxRecord)
	}
	return err
}

func (e *encoder) array(array *goja.Object, depth int) error {
	e.out = append(e.out, '[')
	for i := range array.Get("length").ToInteger() {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		element, err := e.simplify(array.GetIdx(i))
		if err != nil {
			return err
		}
		if !e.isData(element) {
			element = goja.Null()
		}
		if err := e.value(element, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

func (e *encoder) object(object *goja.Object, depth int) error {
	e.out = append(e.out, '{')
	start := len(e.out)
	entries := e.call("entries", object).ToObject(e.vm) // Go's strings cannot hold every name.
	for i := range entries.Get("length").ToInteger() {
		entry := entries.GetIdx(i).ToObject(e.vm)
		name := entry.GetIdx(0)
		if depth == 1 {
			e.field = name.String()
		}
		member, err := e.simplify(entry.GetIdx(1))
		if err != nil {
			return err
		}
		if !e.isData(member) {
			continue
		}
		if len(e.out) > start {
			e.out = append(e.out, ',')
		}
		if err := e.value(name, depth); err != nil {
			return err
		}
		e.out = append(e.out, ':')
		if err := e.value(member, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}

// appendString keeps a lone surrogate as an escape, for the parser to report.
func appendString(dst []byte, s goja.String) []byte {
	if plain := s.String(); !strings.ContainsRune(plain, utf8.RuneError) {
		return record.AppendQuoted(dst, []byte(plain))
	}
	dst = append(dst, '"')
	for i := range s.Length() {
		if unit := rune(s.CharAt(i)); unit < ' ' || unit == '"' || unit == '\\' || utf16.IsSurrogate(unit) {
			dst = fmt.Appendf(dst, `\u%04x`, unit)
		} else {
			dst = utf8.AppendRune(dst, unit)
		}
	}
	return append(dst, '"')
}
