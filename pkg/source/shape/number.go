package shape

import (
	"bytes"
	"slices"
	"strconv"

	"seedpipe/pkg/record"
	"seedpipe/pkg/record/value"
	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// dollars is how PostgreSQL writes money in the locales C and en_US.
var dollars = text.LazyRegexp(`^-?\$(0|[1-9]\d{0,2}(,\d{3})*)\.\d\d$`)

// readNumber is stricter than --type, since nobody has asked for it: 007 stays text.
func readNumber(lent source.Type, local value.Local, s *value.Scratch, f *record.Field) error {
	number := *f
	if f.Nuance == record.FromName {
		number.Value = withoutPadding(f.Value)
	}
	switch {
	case local.Respell(s, &number) == nil && value.IsNumber(number.Value) && !mayBeCode(number.Value):
		f.Kind, f.Value = record.Number, number.Value
		if lent.FloatBits > 0 {
			shortenFloat(lent.FloatBits, s, f)
		}
	case lent.FloatBits > 0 && isFloatWord(f.Value):
		return value.ParseNumber(s, f)
	case lent.Money && dollars().Match(f.Value):
		s.Bytes = s.Bytes[:0]
		for _, c := range f.Value {
			if c != '$' && c != ',' {
				s.Bytes = append(s.Bytes, c)
			}
		}
		f.Kind, f.Value = record.Number, s.Bytes
	default:
		return errOtherType
	}
	return nil
}

// withoutPadding drops the zeros that make folders sort, as in month=03.
func withoutPadding(number []byte) []byte {
	for len(number) > 1 && number[0] == '0' && '0' <= number[1] && number[1] <= '9' {
		number = number[1:]
	}
	return number
}

// mayBeCode reports whether a JSON number has an exponent that no program writes, as the code 12E3 has.
func mayBeCode(number []byte) bool {
	digits := bytes.TrimPrefix(number, []byte("-"))
	hasOneDigitFirst := len(digits) < 2 || digits[1] < '0' || digits[1] > '9'
	return !hasOneDigitFirst && slices.ContainsFunc(digits, func(c byte) bool { return c > '9' })
}

// isFloatWord knows the floats that are no numbers, as C, Python and DuckDB write them.
func isFloatWord(text []byte) bool {
	return string(text) == "nan" || string(text) == "inf" || string(text) == "-inf"
}

// shortenFloat gives a float its shortest digits, which not every program writes:
// PostgreSQL has 9.999999999999999e+22 for 1e23, and %.17g has 0.10000000000000001.
// A number that is only near to a float stays as it is, and so shows as a difference.
func shortenFloat(bits int, s *value.Scratch, f *record.Field) {
	surelyShortest, longest := 15, 17
	if bits == 32 {
		surelyShortest, longest = 6, 9
	}
	if len(f.Value) <= surelyShortest || bits == 64 && record.IsShortestFloat(f.Value) {
		return
	}
	var writtenRoom, exactRoom, digitsRoom [32]byte
	written := appendDigits(writtenRoom[:0], f.Value)
	if len(written) <= surelyShortest || len(written) > longest {
		return
	}
	float, err := strconv.ParseFloat(string(f.Value), bits)
	if err != nil {
		return
	}
	exact := strconv.AppendFloat(exactRoom[:0], float, 'e', len(written)-1, bits)
	if bytes.Equal(appendDigits(digitsRoom[:0], exact), written) {
		s.Bytes, f.Kind = record.AppendFloat(s.Bytes[:0], float, bits)
		f.Value = s.Bytes
	}
}

// appendDigits appends those of a JSON number, without the zeros at either end.
func appendDigits(dst, number []byte) []byte {
	for _, c := range number {
		if c == 'e' || c == 'E' {
			break
		}
		if '0' <= c && c <= '9' {
			dst = append(dst, c)
		}
	}
	return bytes.Trim(dst, "0")
}
