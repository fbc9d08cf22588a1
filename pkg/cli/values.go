package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Size is a flag's number of bytes: 1000, 512KiB, 64MiB or 1GiB.
type Size int64

var sizePattern = regexp.MustCompile(`^(\d{1,12}) ?(?:([kmg])i?)?b?$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(value []byte) error {
	const largest = 1 << 40
	if m := sizePattern.FindStringSubmatch(strings.ToLower(string(value))); m != nil {
		n, _ := strconv.ParseInt(m[1], 10, 64)
		if shift := map[string]int{"k": 10, "m": 20, "g": 30}[m[2]]; n > 0 && n <= largest>>shift {
			*s = Size(n << shift)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size such as 512KiB or 128MiB", value)
}

// Duration is a flag's positive length of time: 500ms, 1h30m, 2d, or bare seconds.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(value []byte) error {
	s := string(value)
	parsed, err := time.ParseDuration(s)
	if err != nil {
		parsed, err = time.ParseDuration(s + "s")
	}
	if days, ok := strings.CutSuffix(s, "d"); ok {
		parsed, err = time.ParseDuration(days + "h")
		parsed *= 24
	}
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time such as 30s, 12h or 2d", value)
	}
	*d = Duration(parsed)
	return nil
}

// Pairs reads the values of a repeatable flag of the form NAME=VALUE.
func Pairs(flag string, values []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range values {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("%s: %q is not of the form NAME=VALUE", flag, pair)
		}
		if earlier, ok := pairs[name]; ok && earlier != value {
			return nil, fmt.Errorf("%s: %q is given twice, as %q and as %q", flag, name, earlier, value)
		}
		pairs[name] = value
	}
	return pairs, nil
}
