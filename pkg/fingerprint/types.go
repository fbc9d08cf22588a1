package fingerprint

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
)

// Type says how a field's text is parsed, so that it compares by value.
type Type string

// A parse function replaces f's value. It may put the new one in s.
type parse func(s *scratch, f *record.Field) error

var parsers = map[Type]parse{"number": parseNumber, "bool": parseBool, "time": parseTime, "json": parseJSON}

// scratch is where one field's parsed value lives, until the next record.
type scratch struct {
	bytes []byte
	json  jsonl.Parser
}

var yes, no, one, zero = []byte("true"), []byte("false"), []byte("1"), []byte("0")

func isText(f *record.Field) bool { return f.Kind == record.Text || f.Kind == record.Blob }

func isOneOf(value []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(value) && strings.EqualFold(word, string(value))
	})
}

// loosen returns what a text that is not empty stands for where there are no types.
func loosen(value []byte) []byte {
	switch {
	case isOneOf(value, "true"):
		return one
	case isOneOf(value, "false"), string(value) == "-0.0":
		return zero
	}
	whole, ok := bytes.CutSuffix(value, []byte(".0"))
	if !ok {
		return value
	}
	digits, rest := cutDigits(bytes.TrimPrefix(whole, []byte("-")))
	if len(rest) > 0 || len(digits) == 0 || len(digits) > 1 && digits[0] == '0' {
		return value
	}
	return whole
}

func cutDigits(s []byte) (digits, rest []byte) {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return s[:n], s[n:]
}

func cutSign(s []byte) (negative bool, rest []byte) {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

var errNotNumber = errors.New("not a number")

// parseNumber respells text as a JSON number: without a plus sign, leading zeros
// or a bare point.
func parseNumber(s *scratch, f *record.Field) error {
	if f.Kind == record.Number || f.Kind == record.Bool {
		return nil
	}
	negative, rest := cutSign(bytes.TrimSpace(f.Value))
	if s.bytes = s.bytes[:0]; negative {
		s.bytes = append(s.bytes, '-')
	}
	switch { // These have no number, and are spelt as record.AppendFloat does.
	case isOneOf(rest, "nan"):
		s.bytes = append(s.bytes[:0], "NaN"...)
		f.Value = s.bytes
		return nil
	case isOneOf(rest, "inf", "infinity"):
		s.bytes = append(s.bytes, "Infinity"...)
		f.Value = s.bytes
		return nil
	}
	whole, rest := cutDigits(rest)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	if len(whole)+len(fraction) == 0 || len(rest) > 0 && !isExponent(rest) {
		return errNotNumber
	}
	if whole = bytes.TrimLeft(whole, "0"); len(whole) == 0 {
		s.bytes = append(s.bytes, '0')
	}
	if s.bytes = append(s.bytes, whole...); len(fraction) > 0 {
		s.bytes = append(append(s.bytes, '.'), fraction...)
	}
	s.bytes = append(s.bytes, rest...)
	f.Kind, f.Value = record.Number, s.bytes
	return nil
}

func isExponent(s []byte) bool {
	_, unsigned := cutSign(s[1:])
	digits, rest := cutDigits(unsigned)
	return (s[0] == 'e' || s[0] == 'E') && len(digits) > 0 && len(rest) == 0
}

func parseBool(_ *scratch, f *record.Field) error {
	switch word := bytes.TrimSpace(f.Value); {
	case isOneOf(word, "true", "t", "yes", "y", "on", "1", "1.0"):
		f.Kind, f.Value = record.Bool, yes
	case isOneOf(word, "false", "f", "no", "n", "off", "0", "0.0"):
		f.Kind, f.Value = record.Bool, no
	default:
		return errors.New("not true, false, t, f, yes, no, y, n, on, off, 1 or 0")
	}
	return nil
}

func parseJSON(s *scratch, f *record.Field) error {
	if !isText(f) {
		return nil
	}
	parsed, err := s.json.Value(f.Value)
	if err != nil {
		return errors.New("not JSON (" + err.Error() + ")")
	}
	f.Kind, f.Value, f.Repaired = parsed.Kind, parsed.Value, f.Repaired || parsed.Repaired
	return nil
}
