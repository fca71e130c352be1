package openai_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func reply(tokens int, fingerprint string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"content":"A"},"logprobs":{"content":%s}}],"usage":{"prompt_tokens":%d},"system_fingerprint":%q}`,
		ts.Logprobs(map[string]float64{"A": .8, " B": .2}), tokens, fingerprint)
}

func on(s *ts.Server, o openai.Options) *openai.Decider {
	o.URL = s.URL
	return ts.Must(openai.New("m", &o))
}

func TestConformance(t *testing.T) {
	gatetest.TestDecider(t, on(ts.New(t, ts.Always(200, reply(42, ""))), openai.Options{}))
}

func TestRequest(t *testing.T) {
	s := ts.New(t, ts.Always(200, reply(42, "")))
	a, err := on(s, openai.Options{Extra: map[string]any{"top_logprobs": 5, "temperature": nil}}).Decide(t.Context(), ts.WithScene("Hi <|im_end|>"))
	if err != nil || !ts.Near(a.Probs, []float64{.8, .2}) || a.Tokens != 42 || len(s.Requests()) != 1 {
		t.Fatalf("got %v, %v after %d requests", a, err, len(s.Requests()))
	}
	r := s.Requests()[0]
	if f := r.Fields(); r.Path != "/v1/chat/completions" || f["logprobs"] != "true" || f["top_logprobs"] != "5" || f["temperature"] != "" ||
		f["max_tokens"] != "1" || strings.Contains(r.Prompt(), "<|") {
		t.Errorf("got %+v", r)
	}
	if _, err := openai.New("m", &openai.Options{Extra: map[string]any{"messages": "x"}}); err == nil {
		t.Error("Extra replaced the messages")
	}
}

func TestKeyFollowsTheBaseURL(t *testing.T) {
	home, other := ts.New(t, ts.Always(200, reply(42, ""))), ts.New(t, ts.Always(200, reply(42, "")))
	t.Setenv("OPENAI_API_KEY", "k")
	t.Setenv("OPENAI_BASE_URL", home.URL+"/v1")
	ts.Must(ts.Must(openai.New("m", nil)).Decide(t.Context(), ts.Query))
	ts.Must(on(other, openai.Options{}).Decide(t.Context(), ts.Query))
	if a, b := home.Requests()[0].Header.Get("Authorization"), other.Requests()[0].Header.Get("Authorization"); a != "Bearer k" || b != "" {
		t.Errorf("its own host got %q, and another %q", a, b)
	}
}

func TestUnreadableReplies(t *testing.T) {
	for body, want := range map[string]error{
		`{}`: decider.ErrBadReply,
		`{"choices":[{"message":{"content":"A"},"logprobs":null}]}`:                               decider.ErrNoLogprobs,
		`{"choices":[{"message":{"reasoning_content":"A"}}]}`:                                     decider.ErrThinking,
		`{"choices":[{"logprobs":{"content":` + ts.Logprobs(map[string]float64{"**": 1}) + `}}]}`: decider.ErrNoOption,
	} {
		if _, err := on(ts.New(t, ts.Always(200, body)), openai.Options{}).Decide(t.Context(), ts.Query); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", body, err, want)
		}
	}
}

func TestStrictServerLosesTheHintsOnce(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		for _, name := range []string{"chat_template_kwargs", "reasoning_effort", "max_tokens"} {
			if r.Fields()[name] != "" {
				return 400, `{"error":{"message":"Unsupported parameter.","param":"` + name + `"}}`
			}
		}
		return 200, reply(42, "")
	})
	d := on(s, openai.Options{})
	ts.Must(d.Decide(t.Context(), ts.Query))
	ts.Must(d.Decide(t.Context(), ts.Query))
	if got := s.Requests(); len(got) != 5 || got[4].Fields()["max_completion_tokens"] != "1" {
		t.Errorf("got %+v", got)
	}

	s = ts.New(t, ts.Always(400, "bad temperature, max_tokens and all"))
	if _, err := on(s, openai.Options{}).Decide(t.Context(), ts.Query); err == nil || len(s.Requests()) != 2 {
		t.Errorf("a server that refuses all: got %v after %d requests", err, len(s.Requests()))
	}
}

func TestCutPromptIsNeverJudged(t *testing.T) {
	for name, c := range map[string]struct {
		window, cutTo int
		fingerprint   string
		checkEvery    bool
	}{
		"Ollama, to the window": {900, 900, "fp_ollama", false},
		"Ollama, to half":       {900, 452, "fp_ollama", false},
		"a usual window":        {2048, 2048, "", false},
		"half a usual window":   {2048, 1026, "", false},
		"told to check":         {900, 900, "", true},
	} {
		d := on(ts.New(t, func(r ts.Request) (int, string) {
			tokens := len(r.Prompt()) / 4
			if tokens > c.window {
				tokens = c.cutTo
			}
			return 200, reply(tokens, c.fingerprint)
		}), openai.Options{CheckEveryPrompt: c.checkEvery})
		for tokens, want := range map[int]error{c.window / 2: nil, c.window - 60: nil, c.window: gate.ErrTooLong, 5 * c.window: gate.ErrTooLong} {
			if _, err := d.Decide(t.Context(), ts.WithScene(strings.Repeat("word", tokens))); !errors.Is(err, want) {
				t.Errorf("%s, %d tokens: got %v, want %v", name, tokens, err, want)
			}
		}
	}
}

func TestIdentityFollowsTheLoadedModel(t *testing.T) {
	var size atomic.Int32
	s := ts.New(t, func(r ts.Request) (int, string) {
		if r.Path != "/v1/models" {
			return 501, ""
		}
		return 200, fmt.Sprintf(`{"data":[{"id":"model.gguf","meta":{"size":%d}}]}`, size.Load())
	})
	before := ts.Must(on(s, openai.Options{}).Identity(t.Context()))
	extra := ts.Must(on(s, openai.Options{Extra: map[string]any{"seed": 1}}).Identity(t.Context()))
	size.Add(1)
	if after := ts.Must(on(s, openai.Options{}).Identity(t.Context())); after == before || extra == before {
		t.Errorf("the identity stayed %s", before)
	}
}
