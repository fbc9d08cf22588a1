package value

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"seedpipe/pkg/record"
	"seedpipe/pkg/text"
)

// A Condition is one value of --where. Each goroutine needs its own copy.
type Condition struct {
	Field, Operator string
	// Written is the value as given. In quotes it is text, whatever it looks like,
	// except for a time that is tested for its order, as SQL would write it.
	Written string
	// Type is the value's: NumberType, TimeType, BoolType, or empty for text.
	Type string

	// isNull says that the value is the bare word null, which stands for none.
	isNull  bool
	text    []byte
	number  decimal
	time    Time
	scratch Scratch
}

var conditionPattern = text.LazyRegexp(`(?s)^\s*([^=!<>\s][^=!<>]*?)\s*(!=|<=|>=|=|<|>)\s*([^=<>\s].*?)\s*$`)

// ParseCondition reads FIELD OP VALUE. A time such as now-5m is taken at this call; see FixNow.
func ParseCondition(condition string) (Condition, error) {
	return parseConditionAt(condition, time.Now())
}

func parseConditionAt(condition string, now time.Time) (Condition, error) {
	parts := conditionPattern().FindStringSubmatch(condition)
	if parts == nil {
		return Condition{}, fmt.Errorf("%s is not FIELD OP VALUE, where OP is one of = != < <= > >=; "+
			"put an empty VALUE in quotes", text.Quote(condition))
	}
	c := Condition{Field: parts[1], Operator: parts[2], Written: parts[3], text: []byte(parts[3])}
	isQuoted := quotedPattern().MatchString(c.Written)
	if isQuoted {
		c.text = c.text[1 : len(c.text)-1]
	}
	isOfOrder := strings.ContainsAny(c.Operator, "<>")
	if isOfOrder && nowPattern().Match(c.text) && !joinsTwo().MatchString(c.Written) {
		when, err := relativeTime(string(c.text), now)
		if err != nil {
			return c, fmt.Errorf("%s: %w", text.Quote(condition), err)
		}
		c.text = when.AppendInstant(nil)
		c.Written, isQuoted = string(c.text), false
	}
	when, timeErr := Local{}.Time(c.text)
	isTime, isAmbiguous := timeErr == nil, errors.Is(timeErr, ErrDateOrder)
	switch {
	case isQuoted && (!isOfOrder || !isTime):
	case joinsTwo().MatchString(c.Written):
		return c, fmt.Errorf("%s holds two conditions; give each its own --where, or put the VALUE in quotes",
			text.Quote(condition))
	case isOneOf(c.text, "null") && isOfOrder:
		return c, fmt.Errorf("%s: null is tested with = or !=", text.Quote(condition))
	case isOneOf(c.text, "null"):
		c.isNull = true
	case IsNumber(c.text):
		c.Type, c.number = NumberType, newDecimal(c.text)
	case isOfOrder && plainNumber().Match(c.text): // As text, 10 would come before 09, and 0.7 after .8.
		number := record.Field{Kind: record.Text, Value: c.text}
		_ = ParseNumber(new(Scratch), &number) // It takes all that the pattern does.
		c.Type, c.number = NumberType, newDecimal(number.Value)
	case isTime:
		c.Type, c.time = TimeType, when
	case isOneOf(c.text, "true", "false"):
		c.Type, c.text = BoolType, bytes.ToLower(c.text)
	case isAmbiguous:
		return c, fmt.Errorf("%s: write the date with its year first, as in 2026-08-19", text.Quote(condition))
	case isOfOrder && nearMiss().Match(c.text):
		return c, fmt.Errorf("%s: the VALUE is no number such as 1234.5, and no time such as 2026-08-19T12:00:00Z; "+
			"put it in quotes to order by text", text.Quote(condition))
	}
	return c, nil
}

var (
	plainNumber = text.LazyRegexp(`^[-+]?(\d+\.?\d*|\.\d+)$`)
	// nearMiss matches what is meant as a number or a time, such as 1,000, $5 or 2026-02-30.
	nearMiss = text.LazyRegexp(`^[-+]?\p{Sc}?\d[\d.,_ ]*%?$|^\d{4}[-/]\d\d?[-/]\d`)

	joinsTwo = text.LazyRegexp(`(?i)\s(and|or|&&|\|\|)\s.*[=<>]`)
	// quotedPattern does not take 'a' or b = 'c' for one text.
	quotedPattern = text.LazyRegexp(`^("[^"]*"|'[^']*'|"[^=<>]*"|'[^=<>]*')$`)
)

// startOfTime matches text by which times can be ordered although it is none, such as 2026-08.
var startOfTime = text.LazyRegexp(`^(\d{1,4}|\d{4}[-/][-/\d:. T]*|-?infinity|)$`)

// OrdersByWord reports whether c orders by a text that means nothing beside a time, such as yesterday.
func (c *Condition) OrdersByWord() bool {
	return c.Type == "" && strings.ContainsAny(c.Operator, "<>") && !startOfTime().Match(c.text)
}

func (c *Condition) String() string { return c.Field + " " + c.Operator + " " + c.Written }

// Holds reports whether a record whose field is f is to be kept. isOfType is
// false for a value that cannot be compared with the condition's. It then counts
// as unequal, as an absent one does.
func (c *Condition) Holds(f record.Field) (holds, isOfType bool) {
	if c.isNull {
		return (f.Kind == record.Null) == (c.Operator == "="), true
	}
	if f.Kind == record.Null {
		return c.Operator == "!=", true
	}
	order, isOfType := c.compare(f)
	switch {
	case !isOfType:
		return c.Operator == "!=", false
	case order < 0:
		return c.Operator[0] == '<' || c.Operator == "!=", true
	case order > 0:
		return c.Operator[0] == '>' || c.Operator == "!=", true
	}
	return c.Operator != "!=" && strings.HasSuffix(c.Operator, "="), true
}

// HoldsForAny is Holds for the values that a path has found in an array. The
// record is kept if one of them meets the condition, or for != if all do.
func (c *Condition) HoldsForAny(values []record.Field) (holds, isOfType bool) {
	met, isOfType := 0, true
	for _, f := range values {
		meets, fits := c.Holds(f)
		isOfType = isOfType && fits
		if meets {
			met++
		}
	}
	if c.Operator == "!=" {
		return met == len(values), isOfType
	}
	return met > 0, isOfType
}

// HoldsForList is Holds for a field of JSON. A list equals each value that it holds,
// and also its own text.
func (c *Condition) HoldsForList(f record.Field) (holds, isOfType bool) {
	if c.isNull || strings.ContainsAny(c.Operator, "<>") {
		return c.Holds(f)
	}
	values := Flatten(f)
	if c.Type == "" {
		values = append(values, f)
	}
	return c.HoldsForAny(values)
}

// infinity returns 1 or -1 for the words by which databases spell the ends of numbers and times, and otherwise 0.
func infinity(text []byte) int {
	switch {
	case isOneOf(text, "infinity"):
		return 1
	case isOneOf(text, "-infinity"):
		return -1
	}
	return 0
}

func (c *Condition) compare(f record.Field) (order int, isOfType bool) {
	var canonical record.Canonical
	if (c.Type == NumberType || c.Type == TimeType) && infinity(f.Value) != 0 {
		return infinity(f.Value), true
	}
	switch c.Type {
	case NumberType:
		if f.Kind == record.Bool {
			f = record.Field{Kind: record.Text, Value: canonical.Append(nil, &f)}
		}
		if IsText(&f) && len(f.Value) > 0 {
			f.Value = Loosen(f.Value)
		}
		if ParseNumber(&c.scratch, &f) != nil || f.Kind != record.Number {
			return 0, false
		}
		return newDecimal(f.Value).compare(c.number), true
	case TimeType:
		when, err := Local{}.Time(f.Value)
		return when.Compare(c.time), err == nil
	case BoolType:
		err := ParseBool(&c.scratch, &f)
		return bytes.Compare(f.Value, c.text), err == nil
	}
	word := record.Field{Kind: record.Text, Value: c.text}
	if f.Kind == record.Bool && ParseBool(nil, &word) == nil { // as in active = t
		return bytes.Compare(f.Value, word.Value), true
	}
	c.scratch.Bytes = canonical.Append(c.scratch.Bytes[:0], &f)
	if !bytes.HasSuffix(c.text, []byte(" ")) && len(c.text) > 0 { // As in SQL, the padding of char(n) does not count.
		c.scratch.Bytes = bytes.TrimRight(c.scratch.Bytes, " ")
	}
	return bytes.Compare(c.scratch.Bytes, c.text), true
}
