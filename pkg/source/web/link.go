package web

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"seedpipe/pkg/text"
)

// maxPages stops a server that always has a next page.
const maxPages = 10000

// The parts of a Link header (RFC 8288).
var (
	link     = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^<"])*)`)
	relation = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;,]+))`)
)

// nextPage returns the page after the current one, or nil after the last.
func (r *reader) nextPage() (*url.URL, error) {
	target, found := nextLink(strings.Join(r.response.Header.Values("Link"), ","))
	if !found {
		return nil, nil
	}
	next, err := r.response.Request.URL.Parse(target)
	switch {
	case err != nil || target == "":
		return nil, errors.New(`the Link with rel="next" is not a URL, so the rest of the records cannot be read`)
	case !r.site.Holds(next):
		return nil, fmt.Errorf(`the Link with rel="next" leads to another server, %s://%s, and is not followed`, next.Scheme, next.Host)
	case r.seen[next.String()]:
		return nil, errors.New(`the Link with rel="next" leads back to a page that was read already`)
	case len(r.seen) == maxPages:
		return nil, fmt.Errorf(`there is still a Link with rel="next" at the limit of %s pages; ask for larger ones`, text.Number(maxPages))
	}
	return next, nil
}

// nextLink finds the link to the next page. target is empty if a malformed
// header says only that there is one.
func nextLink(header string) (target string, found bool) {
	for _, parts := range link.FindAllStringSubmatch(header, -1) {
		if isNext(parts[2]) {
			return strings.TrimSpace(parts[1]), true
		}
	}
	return "", isNext(";" + header)
}

func isNext(parameters string) bool {
	return slices.ContainsFunc(relation.FindAllStringSubmatch(parameters, -1), func(rel []string) bool {
		return slices.Contains(strings.Fields(strings.ToLower(rel[1]+rel[2]+rel[3])), "next")
	})
}
