package fingerprint

import (
	"bytes"
	"errors"
	"time"

	"seedpipe/pkg/record"
)

var errNotTime = errors.New("not a time such as 2026-08-19T12:00:00+09:00, 2026-08-19 03:00:00 or 2026/8/19")

// parseTime respells a time as RFC 3339 in UTC, which is also the zone of a time
// that names none. Package time would drop the digits past a nanosecond.
func parseTime(s *scratch, f *record.Field) error {
	c := clock{rest: bytes.TrimSpace(f.Value)}
	if isOneOf(c.rest, "infinity", "-infinity") { // as PostgreSQL has them
		return nil
	}
	year, month, day := c.number(4, 4, 9999), c.after("-/").number(1, 2, 12), c.after("-/").number(1, 2, 31)
	var hour, minute, second, offset int
	var fraction []byte
	if c.skip("Tt ") {
		hour, minute = c.number(1, 2, 23), c.after(":").number(2, 2, 59)
		if c.skip(":") {
			if second = c.number(2, 2, 59); c.skip(".,") {
				fraction, c.rest = cutDigits(c.rest)
			}
		}
		offset = c.zone()
	}
	t := time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC)
	if c.failed || len(c.rest) > 0 || t.Day() != day || month == 0 {
		return errNotTime
	}
	s.bytes = t.Add(-time.Duration(offset)*time.Minute).AppendFormat(s.bytes[:0], "2006-01-02T15:04:05")
	if fraction = bytes.TrimRight(fraction, "0"); len(fraction) > 0 {
		s.bytes = append(append(s.bytes, '.'), fraction...)
	}
	s.bytes = append(s.bytes, 'Z')
	f.Kind, f.Value = record.Text, s.bytes
	return nil
}

// A clock reads the parts of a time, and remembers whether one was amiss.
type clock struct {
	rest   []byte
	failed bool
}

// skip passes over one of these characters, if it comes next.
func (c *clock) skip(characters string) bool {
	if !bytes.ContainsAny(c.rest[:min(1, len(c.rest))], characters) {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *clock) after(characters string) *clock {
	c.failed = !c.skip(characters) || c.failed
	return c
}

func (c *clock) number(fewest, most, largest int) (n int) {
	digits, _ := cutDigits(c.rest[:min(most, len(c.rest))])
	for _, digit := range digits {
		n = 10*n + int(digit-'0')
	}
	c.rest, c.failed = c.rest[len(digits):], c.failed || len(digits) < fewest || n > largest
	return n
}

// zone returns the minutes east of UTC.
func (c *clock) zone() int {
	if c.skip(" "); len(c.rest) == 0 || isOneOf(c.rest, "Z", "UTC", "GMT") {
		c.rest = nil
		return 0
	}
	west := c.rest[0] == '-'
	minutes := 60 * c.after("+-").number(2, 2, 23)
	if c.skip(":") || len(c.rest) > 0 {
		minutes += c.number(2, 2, 59)
	}
	if west {
		return -minutes
	}
	return minutes
}
