package xlsx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

// A format is what a cell's number format says that its number means. A workbook
// has no other sign of a date, which it stores as a count of days.
type format int

const (
	plainNumber format = iota
	date
	dateAndTime
	timeOfDay
	duration
)

// builtInFormat knows the formats that ECMA-376 numbers in part 1, section 18.8.30.
// Those from 27 on are for Chinese, Japanese, Korean and Thai.
func builtInFormat(id int) format {
	within := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 22 || id == 77:
		return dateAndTime
	case id == 46 || id == 79:
		return duration
	case within(18, 21) || within(32, 33) || within(45, 47) || within(75, 76) || id == 78 || id == 80:
		return timeOfDay
	case within(14, 17) || within(27, 36) || within(50, 58) || within(71, 74) || id == 81:
		return date
	}
	return plainNumber
}

var (
	// literals are the pieces of a format's code in which a letter stands for no part of a date.
	literals = text.LazyRegexp(`"[^"]*"|[\\_*].|general|g/\pL+|e[+-]|am/pm|a/p`)
	brackets = text.LazyRegexp(`\[[^]]*]`)
)

// parseFormat reads a code such as yyyy-mm-dd or #,##0 "days".
func parseFormat(code string) format {
	code = literals().ReplaceAllString(strings.ToLower(code), "")
	for _, inside := range brackets().FindAllString(code, -1) { // Most name a colour or a locale.
		if len(inside) > len("[]") && strings.Trim(inside, "[hms]") == "" {
			return duration
		}
	}
	code = brackets().ReplaceAllString(code, "")
	hasTime := strings.ContainsAny(code, "hs")
	hasDay := strings.ContainsAny(code, "yd") || strings.Contains(code, "aaa") // aaa is a Japanese weekday.
	hasDigits := strings.ContainsAny(code, "0#?") && !strings.Contains(code, "s.0")
	switch {
	case hasTime && hasDay:
		return dateAndTime
	case hasDigits:
		return plainNumber // A unit that lacks its quotes, as in 0.0 m.
	case hasTime:
		return timeOfDay
	case hasDay || strings.Contains(code, "m"):
		return date
	}
	return plainNumber
}

const (
	millisPerDay = 24 * 60 * 60 * 1000
	// maxDays lies past the year 9999, in which Excel's dates end.
	maxDays = 3_000_000
	// falseLeapDay is 29 February 1900, which Excel counts although there was none.
	falseLeapDay = 60

	dateLayout      = "2006-01-02"
	timestampLayout = "2006-01-02T15:04:05.999"
)

// formatDays returns a count of days as text, to the millisecond, which is all that
// Excel keeps. It returns "" for a number that stands for no time.
func formatDays(days float64, f format, is1904 bool) (string, source.Base) {
	if f == plainNumber || math.Abs(days) > maxDays {
		return "", ""
	}
	wholeDays := math.Floor(days)
	millis := int64(wholeDays)*millisPerDay + int64(math.Round((days-wholeDays)*millisPerDay))
	hasNoDay := 0 <= millis && millis < millisPerDay
	if f == duration || f == timeOfDay && hasNoDay {
		return formatClock(millis), source.TextType
	}
	dayZero := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	day := millis / millisPerDay
	switch {
	case is1904:
		dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case day == falseLeapDay:
		return "", ""
	case 0 < day && day < falseLeapDay:
		dayZero = dayZero.AddDate(0, 0, 1)
	}
	moment := time.UnixMilli(dayZero.UnixMilli() + millis).UTC()
	if moment.Year() < 1 || moment.Year() > 9999 {
		return "", ""
	}
	if f == date && millis%millisPerDay == 0 { // A time that the format hides is stored all the same.
		return moment.Format(dateLayout), source.DateType
	}
	return moment.Format(timestampLayout), source.LocalTimeType
}

// formatClock writes a length of time as 26:00:00.5.
func formatClock(millis int64) string {
	const millisPerHour = 60 * 60 * 1000
	if millis < 0 {
		return "-" + formatClock(-millis)
	}
	rest := time.UnixMilli(millis % millisPerHour).UTC()
	return fmt.Sprintf("%02d:%s", millis/millisPerHour, rest.Format("04:05.999"))
}

// formatISO reads a cell of the type d, in which the format's strict form holds a date or a time as text.
func formatISO(written string, f format) (string, source.Base) {
	_, err := time.Parse(dateLayout, written)
	if err == nil {
		return written, source.DateType
	}
	length, isLength := parseISOLength(written)
	if isLength {
		return formatClock(length.Round(time.Millisecond).Milliseconds()), source.TextType
	}
	moment, err := time.Parse(timestampLayout, strings.TrimSuffix(written, "Z"))
	if err != nil {
		return written, source.TextType
	}
	moment = moment.Round(time.Millisecond)
	sinceMidnight := moment.Sub(moment.Truncate(24 * time.Hour))
	switch {
	case f == date && sinceMidnight == 0:
		return moment.Format(dateLayout), source.DateType
	case f == timeOfDay && slices.Contains(daysZero, moment.Format(dateLayout)):
		return formatClock(sinceMidnight.Milliseconds()), source.TextType
	}
	return moment.Format(timestampLayout), source.LocalTimeType
}

// daysZero are those on which writers put a time that has no day.
var daysZero = []string{"1899-12-30", "1899-12-31", "1904-01-01"}

var isoDuration = text.LazyRegexp(`^(-?)P(?:(\d{1,4})D)?(?:T((?:[\d.]+[HMS])+))?$`)

// parseISOLength reads a time of day, 09:30:00.5, as the time since midnight, and a duration such as P1DT2H.
func parseISOLength(written string) (length time.Duration, ok bool) {
	clock := strings.TrimSuffix(strings.TrimPrefix(written, "T"), "Z")
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		moment, err := time.Parse(layout, clock)
		if err == nil {
			return moment.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), true
		}
	}
	parts := isoDuration().FindStringSubmatch(written)
	if parts == nil || parts[2]+parts[3] == "" {
		return 0, false
	}
	days, _ := strconv.Atoi(parts[2]) // There may be none.
	length, err := time.ParseDuration(fmt.Sprintf("%s%dh%s", parts[1], 24*days, strings.ToLower(parts[3])))
	return length, err == nil
}
