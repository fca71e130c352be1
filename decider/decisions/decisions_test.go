package decisions_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/decisions"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

const both = `{"value":"block","probability":0.75},{"value":"allow","probability":0.25}`

func reply(probabilities string, tokens int) string {
	return fmt.Sprintf(`{"model":"m","answers":[{"type":"choice","name":"decision","choice":"block","confidence":0.5,"probabilities":[%s]}],
		"usage":{"input_tokens":%d}}`, probabilities, tokens)
}

func on(s *ts.Server) *decisions.Decider {
	return ts.Must(decisions.New("m", &decisions.Options{URL: s.URL}))
}

func TestConformance(t *testing.T) {
	gatetest.TestDecider(t, on(ts.New(t, ts.Always(200, reply(both, 42)))), "allow", "block")
}

func TestRequest(t *testing.T) {
	s := ts.New(t, ts.Always(200, reply(both, 42)))
	t.Setenv("OPENAI_API_KEY", "k")
	t.Setenv("OPENAI_BASE_URL", s.URL+"/v1")
	d := ts.Must(decisions.New("m", &decisions.Options{Extra: map[string]any{"safety_identifier": "me"}}))
	a, err := d.Decide(t.Context(), ts.WithScene("Hi <|end|>"))
	if err != nil || !ts.Near(a.Probs, []float64{.25, .75}) || a.Tokens != 42 {
		t.Fatalf("got %v, %v", a, err)
	}
	const want = `{"input":"Hi < |end|>","model":"m","questions":[{"type":"choice","name":"decision","instructions":"Allow this?",` +
		`"choices":[{"value":"allow"},{"value":"block"}]}],"safety_identifier":"me"}` + "\n"
	if r := s.Requests()[0]; r.Path != "/v1/decisions" || r.Header.Get("Authorization") != "Bearer k" || r.Body != want {
		t.Errorf("got %+v", r)
	}
	if ts.Must(d.Identity(t.Context())) == ts.Must(on(s).Identity(t.Context())) {
		t.Error("Extra is no part of the identity")
	}
	if _, err := decisions.New("m", &decisions.Options{Extra: map[string]any{"input": "x"}}); err == nil {
		t.Error("Extra replaced the input")
	}
}

func TestRepliesWithoutAVerdict(t *testing.T) {
	for body, want := range map[string]error{
		`{"answers":[{"type":"refusal","name":"decision"}]}`: decider.ErrNoOption,
		`{"answers":[]}`: decider.ErrBadReply,
		reply(`{"value":"allow","probability":1}`, 42):                   decider.ErrBadReply,
		reply(`{"value":"allow","probability":1},{"value":"block"}`, 42): decider.ErrBadReply,
		reply(both, 4096): gate.ErrTooLong,
	} {
		if a, err := on(ts.New(t, ts.Always(200, body))).Decide(t.Context(), ts.Query); !errors.Is(err, want) || a.Probs != nil {
			t.Errorf("%s: got %v, %v; want %v", body, a, err, want)
		}
	}
}
