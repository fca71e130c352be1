package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
)

// A StatusError is a server's refusal. It wraps one of package decider's errors, or
// gate.ErrTooLong, when the cause is known.
type StatusError struct {
	Code int
	// Message is the server's own text, made safe to show.
	Message    string
	endpoint   string
	kind       error
	retryAfter time.Duration
	// body is behind a function so that printing the error cannot show it: it may echo a key.
	body func() []byte
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s answered HTTP %d", e.endpoint, e.Code)
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.kind != nil {
		text = e.kind.Error() + ": " + text
	}
	return text
}

func (e *StatusError) Unwrap() error { return e.kind }

// Names reports whether the server's reply mentions a field of the request.
func (e *StatusError) Names(field string) bool { return bytes.Contains(e.body(), []byte(field)) }

// No server has a code for these causes that another shares, so they go by wording.
var (
	tooLong = regexp.MustCompile(`(?i)(exceed|longer than|greater than|larger than)[^"]{0,60}context|maximum context length|` +
		`context[ _](length|size|window)[ _](has been )?exceeded|max_tokens_exceeded|maximum model length|` +
		`(prompt|input|state|text)( is)? too (long|large)`)
	noModel    = regexp.MustCompile(`(?i)model_not_found|model.{0,200}(not found|does not exist)|(unknown|no such|invalid) model`)
	noLogprobs = regexp.MustCompile(`(?i)logprobs`)
)

const (
	maxErrorBody = 16 << 10
	maxQuote     = 300
)

func (c *Client) statusError(code int, header http.Header, body []byte) error {
	e := &StatusError{Code: code, Message: c.Quote(message(body)), endpoint: c.Endpoint(), retryAfter: retryAfter(header)}
	body = body[:min(len(body), maxErrorBody)]
	e.body = func() []byte { return body }
	switch {
	case code/100 == 3:
		e.Message = "a redirect that leaves this server or drops the request is not followed; give the final URL"
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		// Servers echo a few characters of a wrong key, too few to search for.
		e.kind = decider.ErrUnauthorized
		if c.secrets().authorization != "" {
			e.Message = "the credentials were refused"
		}
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout:
		e.kind = decider.ErrUnavailable
	case code == http.StatusRequestEntityTooLarge, tooLong.Match(body):
		e.kind = gate.ErrTooLong
	case noModel.Match(body):
		e.kind = decider.ErrModelNotFound
	case code >= 500 && code != http.StatusNotImplemented:
		e.kind = decider.ErrUnavailable
	case code == http.StatusBadRequest && noLogprobs.Match(body):
		e.kind = decider.ErrNoLogprobs
	case code == http.StatusNotFound, code == http.StatusMethodNotAllowed:
		e.kind = ErrNoRoute
	}
	return e
}

// ErrNoRoute means that the server does not serve the back end's protocol at the URL.
var ErrNoRoute = errors.New("no such route")

// problem holds the places where servers put an error.
type problem struct {
	Error   any `json:"error"`
	Errors  any `json:"errors"`
	Detail  any `json:"detail"`
	Message any `json:"message"`
}

// reportsError finds the errors that gateways and streams send with HTTP 200.
func reportsError(body []byte) bool {
	var p problem
	return bytes.Contains(body, []byte(`"error`)) && json.Unmarshal(body, &p) == nil && words([]any{p.Error, p.Errors}) != ""
}

func message(body []byte) string {
	var p problem
	if json.Unmarshal(body, &p) == nil {
		if text := words([]any{p.Error, p.Errors, p.Detail, p.Message}); text != "" {
			return text
		}
	}
	return string(body)
}

// words returns the first message in a decoded JSON value.
func words(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case map[string]any:
		return words([]any{v["message"], v["msg"], v["error_type"], v["type"], v["code"]})
	case []any:
		for _, item := range v {
			if text := words(item); text != "" {
				return text
			}
		}
	}
	return ""
}

// Quote makes a server's text fit for an error: one short line, with no secret in it and
// nothing that a terminal would act on.
func (c *Client) Quote(text string) string {
	visible := strings.FieldsFunc(text[:min(len(text), maxErrorBody)], func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	creds := c.secrets()
	if creds.echoedIn(strings.Join(visible, " ")) {
		for i, word := range visible {
			if creds.echoedIn(word) {
				visible[i] = "[redacted]"
			}
		}
		if creds.echoedIn(strings.Join(visible, " ")) { // a password with spaces in it
			return "[redacted]"
		}
	}
	line := []rune(strings.Join(visible, " "))
	if len(line) > maxQuote {
		return string(line[:maxQuote]) + "…"
	}
	return string(line)
}
