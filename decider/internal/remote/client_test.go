package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
)

const route = "/v1/chat/completions"

func post(ctx context.Context, cfg Config) error {
	cfg.Route = route
	c, err := New(cfg)
	if err != nil {
		return err
	}
	return c.Post(ctx, "", "hello", &struct{}{})
}

// inMemory serves without a socket, so that a test can run on a fake clock.
type inMemory http.HandlerFunc

func (h inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h(w, r)
	return w.Result(), r.Context().Err()
}

func served(h inMemory) Config {
	return Config{URL: "http://model.test", HTTP: &http.Client{Transport: h}}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		status   int
		body     string
		want     error
		attempts int
		says     string
	}{
		{400, `{"error":"the input length exceeds the context length"}`, gate.ErrTooLong, 1, "input length"},
		{500, `{"error":"the prompt is longer than the context length currently available"}`, gate.ErrTooLong, 1, ""},
		{400, `{"error":{"message":"request (5000 tokens) exceeds the available context size (4096 tokens)"}}`, gate.ErrTooLong, 1, "5000"},
		{400, `{"error":"input exceeds the model's maximum context length"}`, gate.ErrTooLong, 1, ""},
		{400, `{"error":{"message":"Reduce it.","code":"context_length_exceeded"}}`, gate.ErrTooLong, 1, "Reduce it."},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`, gate.ErrTooLong, 1, "4096"},
		{400, `{"detail":{"error_type":"max_tokens_exceeded"}}`, gate.ErrTooLong, 1, "max_tokens_exceeded"},
		{400, `{"error":"prompt 0 has 900 tokens; expected 1–512 (input is never truncated)"}`, gate.ErrTooLong, 1, ""},
		{400, `{"error":"Clef input has 900 tokens; context limit is 512"}`, gate.ErrTooLong, 1, ""},
		{400, `{"error":"Kev state has 900 tokens; limit is 512"}`, gate.ErrTooLong, 1, ""},
		{400, `{"error":"question 0 needs 900 tokens; row limit is 512"}`, gate.ErrTooLong, 1, ""},
		{500, `{"error":{"code":500,"message":"input (900 tokens) is too large to process. increase the physical batch size"}}`, gate.ErrTooLong, 1, ""},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 9 tokens > 8 maximum"}}`, gate.ErrTooLong, 1, ""},
		{404, `{"type":"error","error":{"type":"not_found_error","message":"model: x"}}`, decider.ErrModelNotFound, 1, ""},
		{403, `{"error":{"message":"You are not allowed to request logprobs from this model"}}`, decider.ErrNoLogprobs, 1, "not allowed"},
		{200, `{"error":{"code":502,"message":"Provider returned error","metadata":{"raw":"GPU fell over"}}}`, decider.ErrUnavailable, 3, "GPU fell over"},
		{200, `{"choices":[{"finish_reason":"error","error":{"code":502,"message":"Provider left"}}]}`, decider.ErrUnavailable, 3, "Provider left"},
		{200, `{"error":{"code":429}}`, decider.ErrUnavailable, 3, "429"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"bad seed\"}}"}}}`, nil, 1, "error: bad seed"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":{"message":"bad seed"}}}}`, nil, 1, "error: bad seed"},
		{413, ``, gate.ErrTooLong, 1, ""},
		{200, `{"error":"the input length exceeds the context length"}`, gate.ErrTooLong, 1, ""},
		{404, `{"error":"model 'x' not found"}`, decider.ErrModelNotFound, 1, ""},
		{404, `404 page not found`, ErrNoRoute, 1, ""},
		{401, `{"errors":[{"message":"no key"}]}`, decider.ErrUnauthorized, 1, "no key"},
		{400, `{"error":{"message":"logprobs are not supported"}}`, decider.ErrNoLogprobs, 1, ""},
		{422, `{"detail":[{"msg":"field required"}]}`, nil, 1, "field required"},
		{501, `not here`, nil, 1, "not here"},
		{429, `{"error":"slow down"}`, decider.ErrUnavailable, 3, "slow down"},
		{500, `{"error":"context deadline exceeded"}`, decider.ErrUnavailable, 3, ""},
		{500, `{"error":"code = DeadlineExceeded desc = context deadline exceeded"}`, decider.ErrUnavailable, 3, ""},
		{502, ``, decider.ErrUnavailable, 3, "502"},
		{529, `busy`, decider.ErrUnavailable, 3, ""},
		{200, ``, decider.ErrBadReply, 1, ""},
		{200, `<html>Sign in</html>`, decider.ErrBadReply, 1, "Sign in"},
		{200, strings.Repeat(" ", maxReply) + "{}", decider.ErrBadReply, 1, "MiB"},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			err := post(t.Context(), served(func(w http.ResponseWriter, _ *http.Request) {
				attempts++
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}))
			if err == nil || c.want != nil && !errors.Is(err, c.want) || attempts != c.attempts || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%d %.60s: got %v after %d attempts; want %v and %q after %d", c.status, c.body, err, attempts, c.want, c.says, c.attempts)
			}
		})
	}
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		header, value string
		wait          time.Duration
	}{
		{"Retry-After", "7", 7 * time.Second},
		{"Retry-After-Ms", "1500", 1500 * time.Millisecond},
		{"Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT", 30 * time.Second}, // the fake clock starts that midnight
		{"Retry-After", "3600", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := post(t.Context(), served(func(w http.ResponseWriter, _ *http.Request) {
				if time.Since(start) == 0 {
					w.Header().Set(c.header, c.value)
					w.WriteHeader(http.StatusTooManyRequests)
				}
				fmt.Fprint(w, "{}")
			}))
			if waited := time.Since(start); waited != c.wait || (err == nil) != (c.wait > 0) {
				t.Errorf("%s: %s: waited %v, with error %v", c.header, c.value, waited, err)
			}
		})
	}
}

func TestDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := served(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		start := time.Now()
		if err := post(t.Context(), hang); !errors.Is(err, decider.ErrUnavailable) || time.Since(start) != defaultTimeout {
			t.Errorf("a silent server: got %v after %v", err, time.Since(start))
		}
		busy := served(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
		for _, cfg := range []Config{hang, busy} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			if err := post(ctx, cfg); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the caller's deadline: got %v", err)
			}
			cancel()
		}
	})
}

func TestDroppedConnectionIsRetried(t *testing.T) {
	var attempts atomic.Int32
	url := ts.Raw(t, func(w http.ResponseWriter, _ *http.Request) {
		if attempts.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, "{}")
	})
	if err := post(t.Context(), Config{URL: url}); err != nil || attempts.Load() != 2 {
		t.Errorf("got %v after %d attempts", err, attempts.Load())
	}
}

func TestServerTextIsMadeSafe(t *testing.T) {
	s := ts.New(t, ts.Always(400, `{"error":"bad\u001b[2J\r\nINFO forged\u202e`+strings.Repeat("x", 100_000)+`"}`))
	text := post(t.Context(), Config{URL: s.URL}).Error()
	if len(text) > 500 || !strings.Contains(text, "bad") || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Errorf("got %q", text)
	}
}

func TestLooksCut(t *testing.T) {
	for tokens, want := range map[int]bool{0: false, 100: false, 256: false, 512: true, 700: false, 2047: true, 2050: true, 3072: true, 4096: true, 4200: false} {
		if got := LooksCut(strings.Repeat("four", tokens), tokens); got != want {
			t.Errorf("%d tokens: got %v", tokens, got)
		}
	}
	if !LooksCut(strings.Repeat("four", 2000), 700) {
		t.Error("700 tokens for 8,000 characters look whole")
	}
}
