package value

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"seedpipe/pkg/text"
)

// nowPattern takes all that is meant as a time relative to now, so that a wrong one is not ordered as text.
var nowPattern = text.LazyRegexp(`(?i)^now\s*(?:([-+])\s*(.*))?$`)

var errNotRelative = errors.New("a time relative to now is written as now-5m, now-1h30m or now+2d, " +
	"in the units ms, s, m, h, d and w")

// relativeTime reads what nowPattern matches.
func relativeTime(written string, now time.Time) (Time, error) {
	parts := nowPattern().FindStringSubmatch(written)
	sign, length := parts[1], parts[2]
	var offset time.Duration
	if sign != "" {
		var isLength bool
		offset, isLength = parseLength(length)
		if !isLength {
			return Time{}, errNotRelative
		}
	}
	if sign == "-" {
		offset = -offset
	}
	// Databases keep no finer times than microseconds.
	at := now.Add(offset).UTC().Truncate(time.Microsecond)
	return Local{}.Time(at.AppendFormat(nil, time.RFC3339Nano))
}

var longUnits = text.LazyRegexp(`[\d.]+[dw]`)

// parseLength reads a length of time as package time does, and in days and weeks too.
func parseLength(written string) (length time.Duration, isLength bool) {
	const hoursOfDay, daysOfWeek = 24, 7
	inHours := longUnits().ReplaceAllStringFunc(written, func(part string) string {
		days, err := strconv.ParseFloat(part[:len(part)-1], 64)
		if err != nil {
			days = math.NaN()
		}
		if strings.HasSuffix(part, "w") {
			days *= daysOfWeek
		}
		return strconv.FormatFloat(days*hoursOfDay, 'f', -1, 64) + "h"
	})
	length, err := time.ParseDuration(inHours)
	return length, err == nil && !strings.ContainsAny(written, "+-")
}

// FixNow returns conditions with each time that is relative to now written out, so that all who test them
// mean one instant. It leaves a condition that is wrong to ParseCondition.
func FixNow(conditions []string, now time.Time) (fixed []string) {
	for _, written := range conditions {
		condition, err := parseConditionAt(written, now)
		if err == nil && condition.Type == TimeType {
			written = condition.String()
		}
		fixed = append(fixed, written)
	}
	return fixed
}
