package systemone_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func reply(probabilities string, tokens int) string {
	return fmt.Sprintf(`{"answers":{"decision":{"type":"choice","choice":"x","probabilities":{%s}}},"usage":{"input_tokens":%d}}`, probabilities, tokens)
}

var good = reply(`"block":0.75,"allow":0.25`, 42)

func on(s *ts.Server) *systemone.Decider {
	return ts.Must(systemone.New("m", &systemone.Options{URL: s.URL}))
}

func TestConformance(t *testing.T) {
	gatetest.TestDecider(t, on(ts.New(t, ts.Always(200, good))), "allow", "block")
}

func TestRequest(t *testing.T) {
	s := ts.New(t, ts.Always(200, reply(`"a":0,"z":0.33,"< s>":0.66`, 42)))
	t.Setenv("TYPESAFE_BASE_URL", s.URL)
	t.Setenv("TYPESAFE_API_KEY", "k")
	t.Setenv("TYPESAFE_DEFAULT_MODEL", "jev")
	a, err := ts.Must(systemone.New("", nil)).Decide(t.Context(), gate.Query{Scene: "[MASK]", Question: "Which?", Options: []string{"z", "a", "<s>"}, Affinity: "7"})
	if err != nil || !ts.Near(a.Probs, []float64{1. / 3, 0, 2. / 3}) || a.Tokens != 42 {
		t.Fatalf("got %v, %v", a, err)
	}
	const want = `{"model":"jev","state":"[ MASK]","questions":{"decision":{"type":"choice","instructions":"Which?","criteria":{"z":null,"a":null,"\u003c s\u003e":null}}}}`
	if r := s.Requests()[0]; strings.TrimSpace(r.Body) != want || r.Path != "/v1/systemone" ||
		r.Header.Get("Authorization") != "Bearer k" || r.Header.Get("X-Unsway-Affinity") != "7" {
		t.Errorf("got %+v", r)
	}
}

func TestBlankSceneAndEnvelope(t *testing.T) {
	s := ts.New(t, ts.Always(200, `{"result":`+good+`,"success":true,"errors":[]}`))
	a, err := on(s).Decide(t.Context(), ts.WithScene(" "))
	if err != nil || !ts.Near(a.Probs, []float64{.25, .75}) || s.Requests()[0].Fields()["state"] != `"(empty)"` {
		t.Errorf("got %v, %v for %+v", a, err, s.Requests())
	}
}

func TestUnreadableReplies(t *testing.T) {
	for body, want := range map[string]error{
		`{}`: decider.ErrBadReply,
		`{"answers":{"decision":{"type":"choice","choice":"allow"}}}`: decider.ErrBadReply,
		reply(`"allow":1`, 1):                                          decider.ErrBadReply,
		reply(`"allow":1,"block":null`, 1):                             decider.ErrBadReply,
		reply(`"allow":1,"block":-0.1`, 1):                             decider.ErrBadReply,
		reply(`"allow":0,"block":0`, 1):                                decider.ErrBadReply,
		reply(`"allow":0.2,"block":0.1`, 1):                            decider.ErrBadReply,
		strings.Replace(good, `"type"`, `"label_mass":0.01,"type"`, 1): decider.ErrNoOption,
	} {
		if a, err := on(ts.New(t, ts.Always(200, body))).Decide(t.Context(), ts.Query); !errors.Is(err, want) || a.Probs != nil {
			t.Errorf("%s: got %v, %v; want %v", body, a, err, want)
		}
	}
}

func TestRefusedWithoutAsking(t *testing.T) {
	s := ts.New(t, ts.Always(200, good))
	d := ts.Must(systemone.New("m", &systemone.Options{URL: s.URL, MaxBytes: 100}))
	for want, q := range map[error]gate.Query{
		gate.ErrTooLong:           ts.WithScene(strings.Repeat("x", 101)),
		gate.ErrInvalidCase:       {Options: []string{"a", "a"}},
		decider.ErrTooManyOptions: {Options: make([]string, 256)},
	} {
		if _, err := d.Decide(t.Context(), q); !errors.Is(err, want) || len(s.Requests()) > 0 {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestCutStateIsNeverJudged(t *testing.T) {
	d := on(ts.New(t, func(r ts.Request) (int, string) {
		return 200, reply(`"allow":1,"block":0`, min(len(r.Fields()["state"])/4, 1024))
	}))
	for tokens, want := range map[int]error{512: nil, 1000: nil, 1100: gate.ErrTooLong} {
		if a, err := d.Decide(t.Context(), ts.WithScene(strings.Repeat("word", tokens))); !errors.Is(err, want) || (a.Probs == nil) == (want == nil) {
			t.Errorf("%d tokens: got %v, %v; want %v", tokens, a, err, want)
		}
	}
}

func TestOllamaWithoutTheRoute(t *testing.T) {
	_, err := on(ts.New(t, ts.Always(404, "404 page not found"))).Decide(t.Context(), ts.Query)
	if err == nil || !strings.Contains(err.Error(), "0.35") {
		t.Errorf("got %v", err)
	}
}
