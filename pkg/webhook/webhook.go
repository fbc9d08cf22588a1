// Package webhook posts a text to a chat, in the form that Slack, Mattermost and
// Discord's Slack endpoint take. The URL is a secret, and no error shows it.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"seedpipe/pkg/jsonl"
)

const (
	// longest is under Discord's 2,000, which counts UTF-16 units.
	longest  = 1900
	attempts = 4
	// firstPause doubles with each attempt.
	firstPause = 250 * time.Millisecond
)

// A Hook is where messages go.
type Hook struct {
	url    string
	client *http.Client
}

// New checks the URL, and sends nothing.
func New(rawURL string) (*Hook, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("not an http:// or https:// URL")
	}
	return &Hook{u.String(), &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
		// A redirect to a GET drops the message, and its 200 would pass for delivery.
		if req.Method != http.MethodPost || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		req.Header.Del("Referer")
		return nil
	}}}, nil
}

// Post returns nil once the server has answered 2xx. It tries again after 429, a
// 5xx or a broken connection, a few times and until ctx ends.
func (h *Hook) Post(ctx context.Context, message string) error {
	body, err := jsonl.Marshal(map[string]string{"text": prepare(message)})
	if err != nil {
		return err
	}
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 2*pause {
		retry, wait, err := h.try(ctx, body)
		wait = max(wait, pause)
		if deadline, ok := ctx.Deadline(); !retry || attempt == attempts || ok && time.Until(deadline) < wait {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

// try also says whether another try may do better, and how long the server asks us to wait.
func (h *Hook) try(ctx context.Context, body []byte) (retry bool, wait time.Duration, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return false, 0, cause(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "seedpipe")
	resp, err := h.client.Do(req)
	if err != nil {
		return true, 0, cause(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		return false, 0, nil
	}
	seconds, _ := strconv.ParseFloat(resp.Header.Get("Retry-After"), 32) // Without one, our own pause holds.
	return resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode/100 == 5,
		time.Duration(min(seconds, 3600) * float64(time.Second)),
		fmt.Errorf("the webhook answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}

// cause drops the outer errors, which quote the URL or its host.
func cause(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the webhook did not answer in time")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the webhook's host was not found")
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("cannot reach the webhook: %w", err)
}

var (
	markup  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	mention = regexp.MustCompile(`(?i)@(all|channel|everyone|here)\b`)
)

// prepare keeps users' data from becoming a link or calling a whole channel, and
// cuts the message between escapes.
func prepare(message string) string {
	var b strings.Builder
	size := 0
	for _, r := range mention.ReplaceAllString(message, "@\u200b$1") {
		escaped := markup.Replace(string(r))
		if size += len(utf16.Encode([]rune(escaped))); size > longest {
			return b.String() + "…"
		}
		b.WriteString(escaped)
	}
	return b.String()
}
