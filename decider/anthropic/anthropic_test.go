package anthropic_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/anthropic"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func says(text, stop string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","stop_reason":%q,
		"content":[{"type":"thinking","thinking":"Verdict: allow","signature":"s"},{"type":"redacted_thinking","data":"x"},{"type":"text","text":%s}],
		"usage":{"input_tokens":30,"cache_creation_input_tokens":2,"cache_read_input_tokens":10,"output_tokens":9}}`, stop, text)
}

func picks(option string) ts.Handler {
	return func(r ts.Request) (int, string) { return 200, says(r.Verdict(option), "end_turn") }
}

func on(s *ts.Server, o anthropic.Options) *anthropic.Decider {
	o.URL = s.URL
	return ts.Must(anthropic.New("m", &o))
}

func TestConformance(t *testing.T) {
	gatetest.TestDecider(t, on(ts.New(t, picks("no")), anthropic.Options{}))
}

func TestRequest(t *testing.T) {
	s := ts.New(t, picks("block"))
	a, err := on(s, anthropic.Options{Extra: map[string]any{"output_config": map[string]any{"effort": "low"}}}).Decide(t.Context(), ts.Query)
	if err != nil || !slices.Equal(a.Probs, []float64{0, 1}) || a.Tokens != 42 {
		t.Fatalf("got %v, %v", a, err)
	}
	r := s.Requests()[0]
	if r.Path != "/v1/messages" || r.Header.Get("Anthropic-Version") != "2023-06-01" || r.Field("max_tokens") != "8192" ||
		r.Field("output_config", "effort") != `"low"` || r.Field("output_config", "format", "type") != `"json_schema"` ||
		r.Field("output_config", "format", "schema", "properties", "verdict", "enum") != `["allow","block"]` {
		t.Errorf("got %+v", r)
	}
	if _, err := anthropic.New("m", &anthropic.Options{Read: decider.Logprobs}); err == nil {
		t.Error("logprobs were accepted")
	}
}

func TestKeys(t *testing.T) {
	home, other := ts.New(t, picks("block")), ts.New(t, picks("block"))
	t.Setenv("ANTHROPIC_BASE_URL", home.URL)
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "token")
	t.Setenv("MINE", "mine")
	for _, c := range []struct {
		server            *ts.Server
		key, keyEnv, want string
	}{{home, "key", "", "key|"}, {home, "", "", "|Bearer token"}, {other, "key", "", "|"}, {other, "key", "MINE", "mine|"}} {
		t.Setenv("ANTHROPIC_API_KEY", c.key)
		ts.Must(on(c.server, anthropic.Options{KeyEnv: c.keyEnv}).Decide(t.Context(), ts.Query))
		all := c.server.Requests()
		if h := all[len(all)-1].Header; h.Get("X-Api-Key")+"|"+h.Get("Authorization") != c.want {
			t.Errorf("got %v, want %s", h, c.want)
		}
	}
}

func TestAModelWithoutSchemasOrTemperature(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		for field, message := range map[string]string{"temperature": "`temperature` is deprecated for this model.", "output_config": "'m' does not support output format."} {
			if r.Field(field) != "" {
				return 400, `{"type":"error","error":{"type":"invalid_request_error","message":"` + message + `"}}`
			}
		}
		return picks("block")(r)
	})
	d := on(s, anthropic.Options{})
	ts.Must(d.Decide(t.Context(), ts.Query))
	if a := ts.Must(d.Decide(t.Context(), ts.Query)); a.Probs[1] != 1 || len(s.Requests()) != 4 {
		t.Errorf("got %v after %d requests", a, len(s.Requests()))
	}
}

func TestACapOnTheReply(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		switch {
		case r.Field("max_tokens") == "8192":
			return 400, `{"error":{"message":"max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens for claude-3"}}`
		case r.Field("output_config") == "": // it thinks for ever
			return 200, says(`""`, "max_tokens")
		}
		return picks("block")(r)
	})
	d := on(s, anthropic.Options{})
	if a := ts.Must(d.Decide(t.Context(), ts.Query)); a.Probs[1] != 1 || s.Requests()[1].Field("max_tokens") != "4096" {
		t.Errorf("got %v after %+v", a, s.Requests())
	}
	if text, err := d.Write(t.Context(), "Why?"); !errors.Is(err, decider.ErrBadReply) || len(s.Requests()) != 2+3 {
		t.Errorf("it wrote %q, %v after %d requests in all", text, err, len(s.Requests()))
	}
}

func TestRepliesWithoutAVerdict(t *testing.T) {
	for body, want := range map[string]error{
		says(`"allow"`, "refusal"):                       decider.ErrNoOption,
		says(`"allow"`, "max_tokens"):                    decider.ErrNoOption,
		says(`""`, "end_turn"):                           decider.ErrNoOption,
		says(`"allow"`, "model_context_window_exceeded"): gate.ErrTooLong,
		strings.Replace(says(`"allow"`, "end_turn"), `"input_tokens":30`, `"input_tokens":2036`, 1): gate.ErrTooLong,
		`{}`: decider.ErrBadReply,
	} {
		if a, err := on(ts.New(t, ts.Always(200, body)), anthropic.Options{}).Decide(t.Context(), ts.Query); !errors.Is(err, want) || a.Probs != nil {
			t.Errorf("%s: got %v, %v; want %v", body, a, err, want)
		}
	}
}

func TestWrite(t *testing.T) {
	s := ts.New(t, ts.Always(200, says(`"It is wrong."`, "end_turn")))
	var d decider.Writer = on(s, anthropic.Options{})
	if text, err := d.Write(t.Context(), "Why?"); text != "It is wrong." || err != nil || s.Requests()[0].Field("output_config") != "" {
		t.Errorf("got %q, %v", text, err)
	}
}
