package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/toolong"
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

// Says reports whether the server's reply holds the words.
func (e *StatusError) Says(words *regexp.Regexp) bool { return words.Match(e.body()) }

// AboutRequest reports whether other fields in the request might cure the refusal.
func (e *StatusError) AboutRequest() bool {
	return errors.Is(e.kind, decider.ErrNoLogprobs) ||
		e.kind == nil && (e.Code == http.StatusBadRequest || e.Code == http.StatusUnprocessableEntity)
}

// Servers share no error codes for these causes, so they are recognised by the message's wording.
var (
	noModel    = regexp.MustCompile(`(?i)model_not_found|model.{0,200}(not found|does not exist)|(unknown|no such|invalid) model|"model: `)
	noLogprobs = regexp.MustCompile(`(?i)logprobs`)
	// NoProvider is OpenRouter's refusal when no provider takes every field of the request.
	NoProvider = regexp.MustCompile(`(?i)no endpoints found that can handle the requested parameters`)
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
	// A gateway reports a provider's limit on top_logprobs as a server error of its own.
	case code == http.StatusForbidden && noLogprobs.Match(body), code >= 500 && strings.Contains(e.Message, "top_logprobs"), NoProvider.Match(body):
		e.kind = decider.ErrNoLogprobs
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		// Servers echo a few characters of a wrong key, too few to search for.
		e.kind = decider.ErrUnauthorized
		if len(c.secrets().header) > 0 {
			e.Message = "the credentials were refused"
		}
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout:
		e.kind = decider.ErrUnavailable
	case code == http.StatusRequestEntityTooLarge, toolong.Said(string(body)):
		e.kind = gate.ErrTooLong
	case noModel.Match(body):
		e.kind = decider.ErrModelNotFound
	case code >= 500 && code != http.StatusNotImplemented:
		e.kind = decider.ErrUnavailable
	case (code == http.StatusBadRequest || code == http.StatusUnprocessableEntity) && noLogprobs.Match(body):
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
	// Choices holds OpenRouter's error once a provider has begun to answer.
	Choices []struct{ Error any }
}

func readProblem(body []byte) (p problem) {
	_ = json.Unmarshal(body, &p) // what is not JSON holds none
	if p.Error == nil && len(p.Choices) > 0 {
		p.Error = p.Choices[0].Error
	}
	return p
}

// member returns the value at a path in decoded JSON, or nil.
func member(v any, path ...string) any {
	for _, name := range path {
		object, _ := v.(map[string]any)
		v = object[name]
	}
	return v
}

// reportedError finds an error that a gateway or a stream sent with HTTP 200, and its real status.
func reportedError(body []byte) (code int, found bool) {
	if !bytes.Contains(body, []byte(`"error`)) {
		return 0, false
	}
	p := readProblem(body)
	if code, _ := strconv.Atoi(fmt.Sprint(member(p.Error, "code"))); code >= 400 && code < 600 {
		return code, true
	}
	return http.StatusOK, words([]any{p.Error, p.Errors}) != ""
}

func message(body []byte) string {
	p := readProblem(body)
	text := cmp.Or(words([]any{p.Error, p.Errors, p.Detail, p.Message}), string(body))
	// OpenRouter says only that a provider failed, and puts that provider's reply here.
	switch raw := member(p.Error, "metadata", "raw").(type) {
	case string:
		text += ": " + message([]byte(raw))
	case map[string]any:
		text += ": " + words([]any{raw["error"], raw})
	}
	return text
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
