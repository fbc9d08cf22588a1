package jsonl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/fault"
	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

var errCutOff = fault.Errorf("the JSON is cut off before the end of the value")

var notANumber = regexp.MustCompile(`^invalid character '[NI]' (at start of value|in number)`)

// A decoder is the reference parser, on jsontext. It has the last word on what
// is valid, and words every error.
type decoder struct {
	input   bytes.Reader
	json    jsontext.Decoder
	arena   []byte // holds the fields' bytes
	scratch []byte
	// surrogates is the current field's, or 0 if it has no lone one.
	surrogates uint32
	// isInRecord says that the first step of a path is the field's own name.
	isInRecord bool
}

func (d *decoder) reset(data []byte) {
	d.input.Reset(data)
	// Callers check the bytes, so this admits lone surrogates only.
	d.json.Reset(&d.input, jsontext.AllowInvalidUTF8(true))
	d.arena = d.arena[:0]
}

func (d *decoder) record(data []byte, start int, rec *record.Record) (int, error) {
	d.reset(data[start:])
	d.isInRecord = true
	return d.finish(start, d.fields(rec))
}

func (d *decoder) value(data []byte, start int, f *record.Field) (int, error) {
	d.reset(data[start:])
	d.surrogates, d.isInRecord = 0, false
	return d.finish(start, d.field(f))
}

// finish returns the offset after the value, or err at its offset.
func (d *decoder) finish(start int, err error) (int, error) {
	if err == nil {
		return start + int(d.json.InputOffset()), nil
	}
	offset, err := Explain(err)
	if errors.Is(err, errCutOff) {
		offset = 0
	}
	return 0, &syntaxError{start + int(offset), err}
}

// Explain words an error of jsontext for users, and gives its offset if it has one.
func Explain(err error) (offset int64, explained error) {
	e, syntax := errors.AsType[*jsontext.SyntacticError](err)
	if syntax {
		offset = e.ByteOffset
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return offset, errCutOff
	case !syntax:
		return 0, err
	case strings.Contains(e.Err.Error(), "max depth"): // jsontext's own limit, above ours, has no name.
		return offset, record.ErrTooDeep
	case notANumber.MatchString(e.Err.Error()):
		return offset, fault.Errorf("invalid JSON: %w; if that is NaN or Infinity, "+
			"as Python writes them, export null instead", e.Err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return offset, fault.Errorf("the name %s is repeated in one JSON object", text.Quote(e.JSONPointer.LastToken()))
	}
	return offset, fault.Errorf("invalid JSON: %w", e.Err)
}

func (d *decoder) fields(rec *record.Record) error {
	token, err := d.json.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != '{' {
		return fault.Errorf("a record is a JSON object, but this is %s", fault.Safe(Describe(token.Kind())))
	}
	rec.Fields = rec.Fields[:0]
	for d.json.PeekKind() != '}' {
		var name, f record.Field
		d.surrogates = 0
		if err := d.field(&name); err != nil {
			return err
		}
		if err := d.field(&f); err != nil {
			return err
		}
		if len(rec.Fields) == record.MaxNames {
			return record.ErrTooManyNames
		}
		f.Name = name.Value
		rec.Fields = append(rec.Fields, f)
	}
	_, err = d.json.ReadToken()
	return err
}

// Describe names a kind of JSON value for a message: "an array".
func Describe(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return "a string"
	case '0':
		return "a number"
	}
	return kind.String()
}

func (d *decoder) field(f *record.Field) error {
	start, kind := len(d.arena), record.JSON
	switch d.json.PeekKind() {
	case '"':
		raw, err := d.json.ReadValue()
		if err != nil {
			return err
		}
		d.arena = d.unquote(d.arena, raw)
		*f = d.newField(record.Text, d.arena[start:])
		return nil
	case 'n':
		*f = d.newField(record.Null, nil)
		return d.json.SkipValue()
	case '0':
		kind = record.Number
	case 't', 'f':
		kind = record.Bool
	}
	err := d.compact()
	*f = d.newField(kind, d.arena[start:])
	return err
}

func (d *decoder) newField(kind record.Kind, value []byte) record.Field {
	return record.Field{Kind: kind, Value: value, Repaired: d.surrogates != 0, Surrogates: d.surrogates}
}

// compact appends the next value to the arena as record.JSON requires.
func (d *decoder) compact() error {
	kind := d.json.PeekKind()
	if kind == '[' || kind == '{' {
		return d.container(byte(kind))
	}
	raw, err := d.json.ReadValue()
	if err != nil {
		return err
	}
	if kind == '"' {
		d.scratch = d.unquote(d.scratch[:0], raw)
		d.arena = record.AppendQuoted(d.arena, d.scratch)
	} else {
		d.arena = append(d.arena, raw...)
	}
	return nil
}

func (d *decoder) container(open byte) error {
	if _, err := d.json.ReadToken(); err != nil {
		return err
	}
	if d.json.StackDepth() > record.MaxDepth {
		return record.ErrTooDeep
	}
	d.arena = append(d.arena, open)
	for n := 0; d.json.PeekKind() != jsontext.Kind(closer(open)); n++ {
		if open == '{' && n%2 == 1 {
			d.arena = append(d.arena, ':')
		} else if n > 0 {
			d.arena = append(d.arena, ',')
		}
		if err := d.compact(); err != nil {
			return err
		}
	}
	d.arena = append(d.arena, closer(open))
	_, err := d.json.ReadToken()
	return err
}

// closer returns ']' for '[' and '}' for '{'.
func closer(open byte) byte { return open + 2 }

func (d *decoder) unquote(dst []byte, raw jsontext.Value) []byte {
	dst, err := jsontext.AppendUnquote(dst, raw)
	if err != nil {
		// A sum, since the order of an object's members is no data.
		d.surrogates = (d.surrogates&^1 + digestOfUnits(d.pathInField(), raw)&^1) | 1
	}
	return dst
}

// pathInField returns where the string that was just read stands within its field.
func (d *decoder) pathInField() string {
	path := strings.TrimPrefix(string(d.json.StackPointer()), "/")
	if d.isInRecord {
		_, path, _ = strings.Cut(path, "/")
	}
	return path
}

// digestOfUnits hashes a JSON string's place and its UTF-16 units, which no way of escaping changes.
func digestOfUnits(path string, raw jsontext.Value) uint32 {
	var units []uint16
	for rest := raw[1 : len(raw)-1]; len(rest) > 0; {
		unit := escapedUnit(rest)
		switch {
		case unit >= 0:
			units, rest = append(units, uint16(unit)), rest[len(`\u0000`):]
		case rest[0] == '\\':
			units, rest = append(units, uint16(unescaped[rest[1]])), rest[len(`\n`):]
		default:
			r, size := utf8.DecodeRune(rest)
			units, rest = utf16.AppendRune(units, r), rest[size:]
		}
	}
	packed, _ := binary.Append(nil, binary.LittleEndian, units) // It takes any list of numbers.
	return uint32(record.Hash(packed).Named(path).Lo)
}
