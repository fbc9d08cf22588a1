package postgres

import (
	"bytes"
	"encoding/binary"
	"math"

	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/record"
)

// A form says how a column's values arrive.
type form uint8

const (
	asText form = iota
	asNumber
	asBool
	asJSON
	asTime
	asFloat // binary, so that the digits are those that other sources get
	asBlob  // binary
)

var forms = map[string]form{
	"int2": asNumber, "int4": asNumber, "int8": asNumber, "oid": asNumber, "numeric": asNumber, "money": asNumber,
	"float4": asFloat, "float8": asFloat,
	"bool": asBool,
	"json": asJSON, "jsonb": asJSON,
	"timestamptz": asTime, "timestamp": asTime,
	"bytea": asBlob,
}

func (f form) wireFormat() int16 {
	if f == asFloat || f == asBlob {
		return 1
	}
	return 0
}

type column struct {
	name       []byte
	expression string // that selects it
	form       form
}

// newColumn takes the name of a built-in base type, or "". nested says that the
// column is an array of that type, or a composite.
func newColumn(name, baseType string, nested bool) column {
	c := column{name: []byte(name), expression: quote(name), form: forms[baseType]}
	if baseType == "money" { // whose text depends on the locale
		if c.expression += "::numeric"; nested {
			c.expression += "[]"
		}
	}
	if nested {
		c.expression, c.form = "pg_catalog.to_json("+c.expression+")", asJSON
		if baseType == "timestamptz" {
			c.expression = "pg_catalog.replace(" + c.expression + `::text, '+00:00"', 'Z"')`
		}
	}
	return c
}

// A decoder owns the memory of one column's current value.
type decoder struct {
	parser  jsonl.Parser
	scratch []byte
}

var trueText, falseText = []byte("true"), []byte("false")

// decode may change value in place.
func (d *decoder) decode(f form, value []byte) (record.Field, error) {
	field := record.Field{Kind: record.Text, Value: value}
	switch f {
	case asNumber:
		if value[len(value)-1] <= '9' { // not NaN or Infinity
			field.Kind = record.Number
		}
	case asBool:
		if field.Kind, field.Value = record.Bool, falseText; value[0] == 't' {
			field.Value = trueText
		}
	case asJSON:
		return d.parser.Value(value)
	case asTime:
		field.Value = rfc3339(value)
	case asFloat:
		d.scratch, field.Kind = appendFloat(d.scratch[:0], value)
		field.Value = d.scratch
	case asBlob:
		field.Kind = record.Blob
	}
	return field, nil
}

func appendFloat(dst, wire []byte) ([]byte, record.Kind) {
	if len(wire) == 4 {
		return record.AppendFloat(dst, float64(math.Float32frombits(binary.BigEndian.Uint32(wire))), 32)
	}
	return record.AppendFloat(dst, math.Float64frombits(binary.BigEndian.Uint64(wire)), 64)
}

// rfc3339 rewrites "2026-08-19 12:00:00+00" in place. It leaves infinity alone.
func rfc3339(value []byte) []byte {
	if space := bytes.IndexByte(value, ' '); space >= 0 {
		value[space] = 'T'
	}
	if local, ok := bytes.CutSuffix(value, []byte("+00")); ok {
		return append(local, 'Z')
	}
	return value
}
