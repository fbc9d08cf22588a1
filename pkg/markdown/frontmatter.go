package markdown

import (
	"regexp"
	"strings"
)

// Frontmatter is read line by line, because clients accept much that is not valid YAML, such as `globs: *.ts`.
var setting = regexp.MustCompile(`^["']?([\w-]+)["']?[ \t]*:[ \t]*(.*?)(?:[ \t]+#.*)?[ \t]*$`)

// frontmatterLength counts the lines of the frontmatter, with its delimiters.
// Two rules with prose between them are not frontmatter.
func frontmatterLength(lines []Line) int {
	if len(lines) == 0 || !isDelimiter(lines[0]) {
		return 0
	}
	hasSetting := false
	for _, line := range lines[1:] {
		switch {
		case isDelimiter(line):
			return line.Number
		case setting.MatchString(line.Text):
			hasSetting = true
		case !hasSetting && !line.Blank() && line.Text[0] != '#':
			return 0
		}
	}
	return 0
}

func isDelimiter(line Line) bool { return strings.TrimRight(line.Text, " \t") == "---" }

// Setting returns the value of a top-level key of the frontmatter, without quotes, or "".
func (d *Document) Setting(key string) string {
	for _, line := range d.Lines[:d.Frontmatter] {
		if m := setting.FindStringSubmatch(line.Text); m != nil && m[1] == key {
			return strings.Trim(m[2], `"'`)
		}
	}
	return ""
}
