package text

import (
	"strings"
)

var plainWord = LazyRegexp(`^[\pL\pN_.,=:/@+-]+$`)

// ShellWord quotes s where it could not be pasted into a shell.
func ShellWord(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
