package vault

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source/yamltoml"
	"seedpipe/pkg/text"
)

// The functions here spell a field's value, which is valid JSON, on one line.

// partsOf returns the items of a list, or the names and values of an object in turns.
func partsOf(container []byte) (parts []string) {
	decoder := jsontext.NewDecoder(bytes.NewReader(container))
	_, err := decoder.ReadToken()
	for err == nil {
		var part jsontext.Value
		part, err = decoder.ReadValue()
		if err == nil {
			parts = append(parts, string(part))
		}
	}
	return parts
}

// itemsOf is empty for a value that is no list.
func itemsOf(value []byte) []string {
	if value[0] != '[' {
		return nil
	}
	return partsOf(value)
}

// inline spells a value in brackets and braces. sign stands between a name and its value.
func inline(value []byte, sign string, name, text func(string) string) string {
	unquote := func(quoted string) string {
		plain, _ := jsontext.AppendUnquote(nil, quoted)
		return string(plain)
	}
	var written []string
	switch value[0] {
	case '"':
		return text(unquote(string(value)))
	case '[':
		for _, item := range partsOf(value) {
			written = append(written, inline([]byte(item), sign, name, text))
		}
		return "[" + strings.Join(written, ", ") + "]"
	case '{':
		for parts := partsOf(value); len(parts) > 1; parts = parts[2:] {
			written = append(written, name(unquote(parts[0]))+sign+inline([]byte(parts[1]), sign, name, text))
		}
		return "{" + strings.Join(written, ", ") + "}"
	}
	return string(value)
}

func yamlValue(value []byte) string {
	text := func(s string) string { return yamlText(s, value[0] != '"') }
	return inline(value, ": ", text, text)
}

var (
	plainText = text.LazyRegexp(`^[\pL\pN]([\pL\pN\pM _./()'+,、。・-]*[\pL\pN\pM_./)。])?$`)
	// YAML 1.1, which many programs still read, takes these for booleans and numbers.
	oldLiteral = text.LazyRegexp(`(?i)^(y|n|yes|no|on|off|0[box][\da-f_]+|[\d_.,]+(e[+-]?\d+)?)$`)
)

// yamlText leaves off the quotes where every reader takes the text as it is.
func yamlText(s string, inBrackets bool) string {
	isPlain := plainText().MatchString(s) && yamltoml.Literal(s) == "" && !oldLiteral().MatchString(s)
	if !isPlain || inBrackets && strings.Contains(s, ",") {
		return quoted(s)
	}
	return s
}

func tomlValue(value []byte) string { return inline(value, " = ", tomlName, quoted) }

var bareName = text.LazyRegexp(`^[\w-]+$`)

func tomlName(name string) string {
	if bareName().MatchString(name) {
		return name
	}
	return quoted(name)
}

// quoted spells text as JSON does, and escapes what YAML or TOML would not take within a line.
func quoted(s string) string {
	var escaped strings.Builder
	for _, r := range string(record.AppendQuoted(nil, []byte(s))) {
		if unicode.IsControl(r) || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
