package web

import (
	"slices"
	"strings"

	"seedpipe/pkg/text"
)

// The parts of a Link header (RFC 8288).
var (
	link     = text.LazyRegexp(`<([^>]*)>((?:"[^"]*"|[^<"])*)`)
	relation = text.LazyRegexp(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;,]+))`)
)

// nextLink finds the link to the next page. target is empty if a malformed
// header says only that there is one.
func (r *reader) nextLink() (target string, found bool) {
	header := strings.Join(r.response.Header.Values("Link"), ",")
	for _, parts := range link().FindAllStringSubmatch(header, -1) {
		if isNext(parts[2]) {
			return strings.TrimSpace(parts[1]), true
		}
	}
	return "", isNext(";" + header)
}

func isNext(parameters string) bool {
	return slices.ContainsFunc(relation().FindAllStringSubmatch(parameters, -1), func(rel []string) bool {
		return slices.Contains(strings.Fields(strings.ToLower(rel[1]+rel[2]+rel[3])), "next")
	})
}
