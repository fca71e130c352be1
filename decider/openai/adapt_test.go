package openai_test

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/openai"
)

func refusal(message string) string { return fmt.Sprintf(`{"error":{"message":%q}}`, message) }

func number(r ts.Request, name string) int {
	n, _ := strconv.Atoi(r.Field(name))
	return n
}

func TestRequestsAdaptOnce(t *testing.T) {
	top := func(limit int) func(ts.Request) bool {
		return func(r ts.Request) bool { return number(r, "top_logprobs") > limit }
	}
	budget := func(least int) func(ts.Request) bool {
		return func(r ts.Request) bool { return number(r, "max_tokens") < least }
	}
	has := func(name string) func(ts.Request) bool {
		return func(r ts.Request) bool { return r.Field(name) != "" }
	}
	const header = `{"token":"<|START_TEXT|>","logprob":0,"top_logprobs":[{"token":"<|START_TEXT|>","logprob":0}]}`
	for name, c := range map[string]struct {
		refuses     func(ts.Request) bool
		status      int
		body        string
		field, want string
		repeats     int
	}{
		"Azure":             {top(5), 400, refusal("Invalid value for 'top_logprobs': must be less than or equal to 5."), "top_logprobs", "5", 1},
		"Alibaba":           {top(5), 400, refusal("<400> InvalidParameter: Range of top_logprobs should be [0, 5]"), "top_logprobs", "5", 1},
		"a cap of 10":       {top(10), 400, refusal("top_logprobs must be between 1 and 10 but got 20"), "top_logprobs", "10", 1},
		"vLLM":              {top(8), 400, refusal("Requested sample logprobs of 20, which is greater than max allowed: 8"), "top_logprobs", "8", 1},
		"a cap not told":    {top(7), 422, refusal("top_logprobs is too high for gpt-4"), "top_logprobs", "5", 1},
		"through a gateway": {top(5), 200, `{"error":{"code":502,"message":"Upstream error: Range of top_logprobs should be [0, 5]"}}`, "top_logprobs", "5", 1},
		"a least budget":    {budget(16), 400, refusal("Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got 1 instead."), "max_tokens", "16", 1},
		"no room":           {budget(4), 400, refusal("Could not finish the message because max_tokens or model output limit was reached."), "max_tokens", "16", 1},
		"an empty reply":    {budget(4), 200, `{"choices":[{"message":{"content":""},"finish_reason":"length"}]}`, "max_tokens", "16", 1},
		"a header":          {budget(2), 200, `{"choices":[{"logprobs":{"content":[` + header + `]},"finish_reason":"length"}]}`, "max_tokens", "16", 1},
		"Mistral on vLLM":   {has("chat_template_kwargs"), 400, refusal("chat_template is not supported for Mistral tokenizers."), "reasoning_effort", `"none"`, 1},
		"Mistral, effort":   {has("reasoning_effort"), 400, refusal("chat_template is not supported for Mistral tokenizers."), "chat_template_kwargs", "", 2},
		"no provider":       {has("reasoning_effort"), 404, refusal("No endpoints found that can handle the requested parameters."), "temperature", "0", 1},
		"OpenRouter behind a proxy": {
			func(r ts.Request) bool { return r.Field("provider") == "" }, 200, `{"provider":"Any","choices":[{"message":{"content":"A"}}]}`,
			"provider", `{"require_parameters":true}`, 1,
		},
	} {
		s := ts.New(t, func(r ts.Request) (int, string) {
			if c.refuses(r) {
				return c.status, c.body
			}
			return 200, reply(42, "")
		})
		d := on(s, openai.Options{})
		for range 2 {
			if a, err := d.Decide(t.Context(), ts.Query); err != nil || !ts.Near(a.Probs, []float64{.8, .2}) {
				t.Errorf("%s: got %v, %v", name, a, err)
			}
		}
		if got := s.Requests(); len(got) != 2+c.repeats || got[len(got)-1].Field(c.field) != c.want {
			t.Errorf("%s: %d requests, and the last is %s", name, len(got), got[len(got)-1].Body)
		}
	}
}

func TestAdaptingAtOnceKeepsTheIdentity(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		switch {
		case r.Field("max_tokens") != "":
			return 400, refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
		case number(r, "top_logprobs") > 5:
			return 400, refusal("top_logprobs must be at most 5")
		case r.Method == http.MethodPost && number(r, "max_completion_tokens") < 4:
			return 400, refusal("Please try again with higher max_tokens.")
		}
		return 200, reply(42, "")
	})
	d := on(s, openai.Options{})
	before := ts.Must(d.Identity(t.Context()))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := d.Decide(t.Context(), ts.Query); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if after := ts.Must(d.Identity(t.Context())); after != before {
		t.Errorf("%s became %s", before, after)
	}
}

func TestARefusalThatEchoesTheTextChangesNoLaterRequest(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		if strings.Contains(r.Prompt(), "odd") {
			return 400, refusal("Flagged: " + r.Prompt())
		}
		return 200, reply(42, "")
	})
	d := on(s, openai.Options{})
	ts.Must(d.Decide(t.Context(), ts.Query))
	_, err := d.Decide(t.Context(), ts.WithScene("An odd temperature, top_logprobs 2, max_tokens and chat_template."))
	ts.Must(d.Decide(t.Context(), ts.Query))
	if got := s.Requests(); err == nil || got[0].Body != got[len(got)-1].Body {
		t.Errorf("got %v and %+v", err, got)
	}
}

func TestAUsersFieldsAreNotAdapted(t *testing.T) {
	s := ts.New(t, ts.Always(400, refusal("bad reasoning_effort")))
	_, err := on(s, openai.Options{Read: decider.Text, Extra: map[string]any{"reasoning_effort": "high"}}).Decide(t.Context(), ts.Query)
	if err == nil || !strings.Contains(err.Error(), "bad reasoning_effort") || len(s.Requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(s.Requests()))
	}
}

func TestAnErrorAboutLogprobsNamesTheWayOut(t *testing.T) {
	t.Setenv("KEY", "sk-secret-key")
	for body, status := range map[string]int{
		refusal("You are not allowed to request logprobs from this model"):      403,
		refusal(`Invalid JSON payload received. Unknown name "logprobs"`):       400,
		refusal("No endpoints found that can handle the requested parameters."): 404,
		`{"choices":[{"message":{"content":"A"}}]}`:                             200,
	} {
		s := ts.New(t, ts.Always(status, body))
		_, err := on(s, openai.Options{KeyEnv: "KEY"}).Decide(t.Context(), ts.Query)
		if !errors.Is(err, decider.ErrNoLogprobs) || !strings.Contains(err.Error(), "--read text") || strings.Contains(err.Error(), "key") {
			t.Errorf("%s: got %v", body, err)
		}
		for _, r := range s.Requests() {
			if r.Field("logprobs") != "true" {
				t.Errorf("%s: the reading changed: %s", body, r.Body)
			}
		}
	}
}

// toServer sends every request to a local server, whatever host it names.
type toServer struct{ *ts.Server }

func (s toServer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host, _ = strings.Cut(s.URL, "://")
	return http.DefaultTransport.RoundTrip(r)
}

func TestOpenRouterMustHonourTheFields(t *testing.T) {
	t.Setenv("OPENROUTER_API_KEY", "")
	s := ts.New(t, ts.Always(200, reply(42, "")))
	ts.Must(ts.Must(openai.New("m", &openai.Options{
		URL: "https://openrouter.ai/api/v1", HTTPClient: &http.Client{Transport: toServer{s}},
		Extra: map[string]any{"provider": map[string]string{"sort": "price"}},
	})).Decide(t.Context(), ts.Query))
	if got := s.Requests()[0].Field("provider"); got != `{"require_parameters":true,"sort":"price"}` {
		t.Errorf("got %s", got)
	}
}
