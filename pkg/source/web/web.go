// Package web reads records from the body of an HTTP response, and from the
// pages that its Link header leads to.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/file"
	"seedpipe/pkg/source/live"
	"seedpipe/pkg/stream"
)

// Open requests spec.Location, and waits for the start of the body.
func Open(ctx context.Context, spec source.Spec) (*source.Source, error) {
	return live.Discreetly(ctx, spec, open)
}

// A reader has one page open at a time.
type reader struct {
	spec  source.Spec
	site  *live.Site
	ctx   context.Context // of the requests
	dog   *live.Watchdog
	whole source.Source

	seen     map[string]bool // the URLs of the pages so far
	response *http.Response
	page     *source.Source
}

func open(ctx context.Context, spec source.Spec) (*source.Source, error) {
	site, err := live.NewSite(spec)
	if err != nil {
		return nil, err
	}
	r := &reader{spec: spec, site: site, seen: map[string]bool{}}
	r.ctx, r.dog = live.Watch(ctx, spec.Timeout)
	if err := r.fetch(site.URL); err != nil {
		r.Close()
		return nil, err
	}
	r.whole = source.Source{Reader: r, Columns: r.page.Columns, Untyped: r.page.Untyped}
	return &r.whole, nil
}

func (r *reader) Read(ctx context.Context, sinks ...record.Sink) error {
	defer r.dog.Follow(ctx)()
	for {
		if err := r.page.Read(ctx, sinks...); err != nil {
			return err
		}
		r.whole.Notes = append(r.whole.Notes, r.page.Notes...)
		next, err := r.nextPage()
		if err != nil {
			return fmt.Errorf("%s: %w", r.name(), err)
		}
		if err := r.checkRange(next == nil); err != nil || next == nil {
			return err
		}
		r.closePage()
		if err := r.fetch(next); err != nil {
			return err
		}
	}
}

func (r *reader) Close() error {
	r.dog.Stop()
	r.closePage()
	r.site.Close()
	return nil
}

func (r *reader) closePage() {
	if r.page != nil {
		r.page.Close()
	}
	if r.response != nil {
		r.response.Body.Close()
	}
	r.page, r.response = nil, nil
}

// name is the current page's name in messages.
func (r *reader) name() string {
	if len(r.seen) > 1 {
		return fmt.Sprintf("%s (page %d)", source.Redact(r.spec.Location), len(r.seen))
	}
	return source.Redact(r.spec.Location)
}

func (r *reader) fetch(page *url.URL) error {
	r.seen[page.String()] = true
	if err := r.dog.Wait(func() error { return r.get(page) }); err != nil {
		return fmt.Errorf("%s: %w", r.name(), err)
	}
	mediaType, parameters, _ := mime.ParseMediaType(r.response.Header.Get("Content-Type"))
	encoding := r.spec.Encoding
	if encoding == "" && stream.CheckEncoding(parameters["charset"]) == nil {
		encoding = parameters["charset"]
	}
	in, err := stream.NewReader(r.dog.Reader(r.response.Body), r.name(), encoding)
	if err != nil {
		return err
	}
	hint := cmp.Or(file.KindOf(r.response.Request.URL.Path), file.KindOf(page.Path), kindOf(mediaType))
	if err := r.checkStart(in, hint); err != nil {
		in.Close()
		return fmt.Errorf("%s: %w", r.name(), err)
	}
	r.page, err = file.New(in, hint, r.spec)
	return err
}

func (r *reader) get(page *url.URL) error {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return live.ErrBadURL
	}
	request.Header.Set("Accept", "application/json, application/x-ndjson, text/csv, */*;q=0.5")
	if r.response, err = r.site.Client.Do(request); err != nil { //nolint:bodyclose // closePage does.
		return live.RequestError(err)
	}
	switch status := r.response.StatusCode; {
	case status == http.StatusPartialContent:
		return fmt.Errorf("%w, which is not all the records", live.StatusError(status))
	case status/100 != 2:
		return live.StatusError(status)
	}
	return nil
}

var contentRange = regexp.MustCompile(`(\d+)-(\d+)/(\d+|\*)$`)

// checkRange notices a part that comes with status 200, as PostgREST sends it.
func (r *reader) checkRange(isLast bool) error {
	m := contentRange.FindStringSubmatch(r.response.Header.Get("Content-Range"))
	if m == nil {
		return nil
	}
	end, _ := strconv.ParseUint(m[2], 10, 63)
	total, _ := strconv.ParseUint(m[3], 10, 63) // 0 if the server has not counted
	if len(r.seen) == 1 && m[1] != "0" && m[1] != "1" || isLast && end+1 < total {
		return fmt.Errorf("%s: the answer has the Content-Range %s, which is not all the records", r.name(), m[0])
	}
	return nil
}

// checkStart refuses what a server sends in place of records.
func (r *reader) checkStart(in *stream.Reader, hint source.Kind) error {
	head, err := in.Peek(512)
	head = bytes.ToLower(bytes.TrimSpace(head))
	isEmptyFile := r.response.StatusCode == http.StatusOK && r.response.ContentLength == 0 && (hint == source.JSONL || hint == source.CSV)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the body is cut short")
	case errors.Is(err, io.EOF) && len(head) == 0 && !isEmptyFile:
		return fmt.Errorf("%w with an empty body", live.StatusError(r.response.StatusCode))
	case bytes.HasPrefix(head, []byte("<!doctype")), bytes.HasPrefix(head, []byte("<html")):
		return errors.New("the answer is a web page, perhaps for logging in, and not JSON or CSV")
	}
	return nil
}

func kindOf(mediaType string) source.Kind {
	switch _, subtype, _ := strings.Cut(mediaType, "/"); strings.TrimPrefix(subtype, "x-") {
	case "ndjson", "jsonl", "jsonlines", "json-lines":
		return source.JSONL
	case "csv", "tab-separated-values":
		return source.CSV
	case "json":
		return source.JSON
	}
	if strings.HasSuffix(mediaType, "+json") {
		return source.JSON
	}
	return ""
}
