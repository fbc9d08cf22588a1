package source

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

// Scheme returns location's URL scheme in lower case, or "" if it is a path.
func Scheme(location string) string {
	return strings.ToLower(strings.TrimSuffix(scheme.FindString(location), "://"))
}

var connectionString = regexp.MustCompile(`(?i)^\w+:\w+://|(^|[\s;])(password|pwd)=`)

// IsConnectionString reports whether location is one in JDBC's, ODBC's or libpq's
// own form. No kind reads those, and any part of them may be secret.
func IsConnectionString(location string) bool {
	if Scheme(location) != "" || !connectionString.MatchString(location) {
		return false
	}
	_, _, exists := splitExisting(location)
	return !exists
}

// ParseArgument reads [NAME=]LOCATION[#PART]. A path that exists is never split.
func ParseArgument(arg string, options Options) Spec {
	spec := Spec{Location: arg, Options: options}
	if name, rest, ok := strings.Cut(arg, "="); ok && name != "" && !strings.ContainsAny(name, `/\:`) && !IsConnectionString(arg) {
		// A folder may be called year=2026, also at the start of a glob.
		first, _, _ := strings.Cut(filepath.ToSlash(arg), "/")
		if _, _, found := splitExisting(first); !found {
			spec.Name, spec.Location = name, rest
		}
	}
	if !IsConnectionString(spec.Location) {
		spec.Location, spec.Part = splitPart(spec.Location)
	}
	if spec.Name == "" {
		if spec.Name = Redact(spec.Location); spec.Part != "" {
			spec.Name += "#" + spec.Part
		}
	}
	return spec
}

func splitPart(s string) (location, part string) {
	if location, part, found := splitExisting(s); found {
		return location, part
	}
	at := strings.LastIndex(s, "#")
	if at <= 0 || Scheme(s) != "" && strings.Contains(s[at:], "@") { // The '#' is in a password.
		return s, ""
	}
	return s[:at], s[at+1:]
}

// splitExisting finds the longest path that exists and ends s or precedes a '#'.
func splitExisting(s string) (path, part string, found bool) {
	for end := len(s); end > 0; end = strings.LastIndex(s[:end], "#") {
		if _, err := os.Lstat(s[:end]); err == nil {
			return s[:end], strings.TrimPrefix(s[end:], "#"), true
		}
	}
	return "", "", false
}

// ParseDelimiter reads the name of a CSV delimiter. It returns 0 for "".
func ParseDelimiter(name string) (byte, error) {
	switch {
	case name == "":
		return 0, nil
	case name == "tab" || name == `\t`:
		return '\t', nil
	case len(name) == 1 && name[0] < 0x80 && !strings.ContainsAny(name, "\"\r\n"):
		return name[0], nil
	}
	return 0, fmt.Errorf("%q is not one ASCII character or the word tab", name)
}

// hostList matches HOST[:PORT],... up to a path. url.Parse will not do, as it
// takes user:pass:1 for a host and a port.
var hostList = regexp.MustCompile(`^((\[[^]/]*]|[^:/,]*)(:\d*)?(,|/.*$|$))+$`)

// Redact returns a location that is safe to show: a URL loses its user info
// and its query.
func Redact(location string) string {
	if IsConnectionString(location) {
		return "a connection string"
	}
	prefix := scheme.FindString(location)
	if prefix == "" {
		return location
	}
	rest := location[len(prefix):]
	// A password with a bare '/', '?' or '#' in it spoils the URL, or passes for
	// part of the path. All that comes before the last '@' then goes.
	authority, _, _ := strings.Cut(rest, "/")
	authority, _, _ = strings.Cut(authority, "?")
	userInfo := authority
	if u, err := url.Parse(location); err != nil || u.User != nil || !strings.HasPrefix(Scheme(location), "http") || strings.Contains(authority, "#") {
		userInfo = rest
	}
	if query := strings.Index(rest, "?"); query >= 0 && strings.Contains(rest[query:max(query, strings.LastIndex(userInfo, "@"))], "=") {
		if hostList.MatchString(rest[:query]) || strings.Contains(rest[:query], "@") {
			userInfo = rest[:query] // That '@' is in a parameter.
		}
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndex(userInfo, "@")+1:], "?")
	return prefix + rest
}
