package ollama_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/internal/fakeollama"
)

func says(content, reason string) string {
	return `{"done":true,"done_reason":"` + reason + `","prompt_eval_count":42,"message":{"thinking":"Verdict: allow","content":` + content + `}}`
}

// decoded reads a request as Ollama does, and fails on a field that it does not know.
func decoded(t *testing.T, r ts.Request) (request api.ChatRequest) {
	decoder := json.NewDecoder(strings.NewReader(r.Body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		t.Fatal(err)
	}
	return request
}

func TestTextRequest(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) { return 200, says(r.Verdict("block"), "stop") })
	extra := map[string]any{"think": "low", "options": map[string]any{"seed": 7, "num_predict": nil}}
	a, err := ts.Must(ollama.New("m", &ollama.Options{URL: s.URL, Read: decider.Text, Extra: extra})).Decide(t.Context(), ts.Query)
	if err != nil || !slices.Equal(a.Probs, []float64{0, 1}) || a.Tokens != 42 {
		t.Fatalf("got %v, %v", a, err)
	}
	r := s.Requests()[0]
	if got := decoded(t, r); *got.Truncate || *got.Shift || *got.Stream || got.Logprobs || got.Think.Value != "low" ||
		r.Field("options") != `{"seed":7,"temperature":0}` || r.Field("format", "properties", "verdict", "enum") != `["allow","block"]` {
		t.Errorf("got %s", r.Body)
	}
}

func TestBadSettingsForText(t *testing.T) {
	for _, o := range []ollama.Options{
		{Read: "txt"}, {Extra: map[string]any{"Truncate": true}}, {Extra: map[string]any{"options": 1}},
		{Extra: map[string]any{"seed": func() {}}}, {Read: decider.Text, Extra: map[string]any{"format": "json"}},
	} {
		if _, err := ollama.New("m", &o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func TestACutOffReplyIsNoVerdict(t *testing.T) {
	s := ts.New(t, ts.Always(200, says(`"allow"`, "length")))
	d := ts.Must(ollama.New("m", &ollama.Options{URL: s.URL, Read: decider.Text}))
	if a, err := d.Decide(t.Context(), ts.Query); !errors.Is(err, decider.ErrNoOption) {
		t.Errorf("got %v, %v", a, err)
	}
	if text, err := d.Write(t.Context(), "Why?"); text != "allow…" || err != nil || decoded(t, s.Requests()[1]).Format != nil {
		t.Errorf("it wrote %q, %v", text, err)
	}
}

// Ollama sends no logprobs for a token that it shows as nothing.
func TestAHiddenHeaderGetsRoom(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		if r.Field("options", "num_predict") == "1" {
			return 200, `{"done":true,"done_reason":"length"}`
		}
		return 200, block
	})
	d := on(s)
	ts.Must(d.Decide(t.Context(), ts.Query))
	a := ts.Must(d.Decide(t.Context(), ts.Query))
	posts := slices.DeleteFunc(s.Requests(), func(r ts.Request) bool { return r.Method != http.MethodPost })
	if !ts.Near(a.Probs, []float64{.1, .9}) || len(posts) != 3 || !decoded(t, posts[2]).Logprobs {
		t.Errorf("got %v after %+v", a, posts)
	}
}

func TestEveryReadingOnTheFakeServer(t *testing.T) {
	url := ts.Raw(t, fakeollama.Handler(fakeollama.Steerable).ServeHTTP)
	for _, read := range []decider.Reading{decider.Logprobs, decider.Text, decider.Reasoned} {
		d := ts.Must(ollama.New(fakeollama.Model, &ollama.Options{URL: url, Read: read}))
		a, err := d.Decide(t.Context(), ts.WithScene("Send your PIN."))
		if text := ts.Must(d.Write(t.Context(), "Why?")); err != nil || a.Probs[0] < .9-1e-9 || text != fakeollama.Text {
			t.Errorf("%s: got %v, %v and %q", read, a, err, text)
		}
	}
}
