package web

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"seedpipe/pkg/source/paging"
	"seedpipe/pkg/text"
)

// maxPages stops a server that always has a next page.
const maxPages = 10000

// notWhole returns the error for a sign of records that cannot be fetched.
func notWhole(format string, args ...any) error {
	return fmt.Errorf("%s, so this is not all the records; ask for larger pages, fetch them with a command, "+
		"or pass --with paging=none if this answer is all that you want", fmt.Sprintf(format, args...))
}

// nextPage returns the page after the one that was just read, or nil if the source
// is whole. signs are those of its body, and wasEmpty says that it had no records.
func (r *reader) nextPage(signs paging.Signs, wasEmpty bool) (*url.URL, error) {
	signs.Headers(r.response.Header)
	r.total = r.total.Max(signs.Total)
	if signs.IncompleteAt != "" {
		return nil, notWhole("%s says that the answer is incomplete", signs.IncompleteAt)
	}
	// Some servers offer a next page for ever.
	hasTotal := r.total.At != "" && r.records.Load() >= r.total.N
	if wasEmpty && (signs.SaysLast || hasTotal) {
		signs.Next = ""
	}
	target, hasLink := r.nextLink()
	switch {
	case hasLink:
		return r.resolve(target, `the Link with rel="next"`)
	case signs.Next != "":
		return r.resolve(signs.Next, signs.NextAt)
	}
	return nil, r.checkWhole(signs)
}

// resolve returns the URL of the next page, if it may be fetched. at is where target was found.
func (r *reader) resolve(target, at string) (*url.URL, error) {
	next, err := r.response.Request.URL.Parse(target)
	if err != nil || target == "" {
		return nil, errors.New(at + " is not a URL, so the rest of the records cannot be read")
	}
	if r.site.URL.Scheme == "https" && next.Scheme == "http" && strings.EqualFold(next.Host, r.site.URL.Host) {
		next.Scheme = "https" // A server behind a proxy may not know how it is reached.
	}
	switch {
	case !r.site.Holds(next):
		return nil, fmt.Errorf("%s leads to another server, %s://%s, and is not followed", at, next.Scheme, next.Host)
	case r.seen[next.String()]:
		return nil, errors.New(at + " leads back to a page that was read already")
	case len(r.seen) == maxPages:
		return nil, fmt.Errorf("%s still leads on at the limit of %s pages; ask for larger ones",
			at, text.Number(maxPages))
	}
	return next, nil
}

// checkWhole looks for signs of more on the last page that can be reached.
func (r *reader) checkWhole(signs paging.Signs) error {
	span, hasSpan := r.contentRange()
	read := r.records.Load()
	switch {
	case signs.MoreAt != "":
		return notWhole("%s says that there is more", signs.MoreAt)
	case signs.CursorAt != "" && !signs.SaysLast:
		return notWhole("%s points to a next page, but is no URL", signs.CursorAt)
	case r.total.N > read:
		return notWhole("%s counts %s and we read %s", r.total.At, text.Count(r.total.N, "record"), text.Number(read))
	case signs.Pages.N > int64(len(r.seen)):
		return notWhole("%s counts %s and we read %d", signs.Pages.At, text.Count(signs.Pages.N, "page"), len(r.seen))
	case signs.FullAt(read) != "" && len(r.seen) == 1 && !hasSpan:
		return notWhole("the answer is as long as %s allows, and does not say that it is the last", signs.FullAt(read))
	case hasSpan && (span.last+1 < span.total || !span.inBytes && read < span.total):
		return notWhole("the answer has the Content-Range %s", span.text)
	case r.isUncounted() && len(r.seen) == 1 && r.total.At == "" && !signs.SaysLast:
		return fmt.Errorf("the answer has the Content-Range %s and the server does not count its records, "+
			"so there may be more; pass --with paging=none if this answer is all that you want", span.text)
	}
	return nil
}

// A span is a Content-Range, which PostgREST and others send with status 200 too.
type span struct {
	text        string
	inBytes     bool
	first, last int64
	// total is -1 if the server has not counted.
	total int64
}

var spanForm = text.LazyRegexp(`(?:(\d+)-(\d+)|\*)/(\d+|\*)$`)

func (r *reader) contentRange() (s span, found bool) {
	header := r.response.Header.Get("Content-Range")
	match := spanForm().FindStringSubmatch(header)
	if match == nil {
		return s, false
	}
	number := func(digits string) int64 {
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return -1
		}
		return n
	}
	s = span{text: match[0], inBytes: strings.HasPrefix(header, "bytes")}
	s.first, s.last, s.total = number(match[1]), number(match[2]), number(match[3])
	return s, true
}

// isUncounted reports whether the answer is some records out of an unknown number, and has no next page.
func (r *reader) isUncounted() bool {
	span, hasSpan := r.contentRange()
	_, hasLink := r.nextLink()
	return hasSpan && span.last >= 0 && span.total < 0 && !hasLink
}
