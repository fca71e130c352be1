package openai_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/gate/gatetest"
)

func says(content, finish string) string {
	return `{"choices":[{"message":{"reasoning":"Verdict: allow","content":` + content + `},"finish_reason":"` + finish + `"}],"usage":{"prompt_tokens":42}}`
}

func TestTextConformance(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) { return 200, says(r.Verdict("no"), "stop") })
	gatetest.TestDecider(t, on(s, openai.Options{Read: decider.Text}))
}

func TestTextRequest(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) { return 200, says(r.Verdict("block"), "stop") })
	for i, read := range []decider.Reading{decider.Text, decider.Reasoned} {
		a, err := on(s, openai.Options{Read: read}).Decide(t.Context(), ts.Query)
		if err != nil || !slices.Equal(a.Probs, []float64{0, 1}) || a.Tokens != 42 {
			t.Fatalf("%s: got %v, %v", read, a, err)
		}
		r := s.Requests()[i]
		format := ts.Request{Body: r.Field("response_format", "json_schema")}
		if r.Field("logprobs")+r.Field("max_tokens")+r.Field("reasoning_effort") != "" || r.Field("response_format", "type") != `"json_schema"` ||
			format.Field("strict") != "true" || format.Field("schema", "properties", "verdict", "enum") != `["allow","block"]` ||
			(format.Field("schema", "properties", "reasoning") != "") != (read == decider.Reasoned) {
			t.Errorf("%s: got %s", read, r.Body)
		}
	}
}

func TestAServerWithoutSchemasGetsTheClosingLine(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		switch {
		case r.Field("temperature") != "":
			return 400, refusal("Unsupported value: 'temperature' does not support 0 with this model.")
		case r.Field("response_format") != "":
			return 400, refusal("This response_format type is unavailable now")
		}
		return 200, says(r.Verdict("block"), "stop")
	})
	d := on(s, openai.Options{Read: decider.Text})
	ts.Must(d.Decide(t.Context(), ts.Query))
	a := ts.Must(d.Decide(t.Context(), ts.Query))
	if got := s.Requests(); a.Probs[1] != 1 || len(got) != 4 || !strings.HasSuffix(got[3].Prompt(), ": OPTION") {
		t.Errorf("got %v after %+v", a, got)
	}
}

func TestTextReplies(t *testing.T) {
	for body, want := range map[string]error{
		says(`[{"type":"thinking","thinking":[{"type":"text","text":"allow"}]},{"type":"text","text":"block"}]`, "stop"): nil,
		says(`null`, "stop"):                                            decider.ErrNoOption,
		says(`"Verdict: allow"`, "length"):                              decider.ErrNoOption,
		says(`"Verdict: allow"`, "content_filter"):                      decider.ErrNoOption,
		`{"choices":[{"message":{"content":"allow","refusal":"No."}}]}`: decider.ErrNoOption,
	} {
		a, err := on(ts.New(t, ts.Always(200, body)), openai.Options{Read: decider.Text}).Decide(t.Context(), ts.Query)
		if !errors.Is(err, want) || err == nil && a.Probs[1] != 1 {
			t.Errorf("%s: got %v, %v; want %v", body, a, err, want)
		}
	}
}

func TestWriteMakesRoomForThinking(t *testing.T) {
	s := ts.New(t, func(r ts.Request) (int, string) {
		if number(r, "max_tokens") < 1000 {
			return 200, says(`"<think>Let me see"`, "length")
		}
		return 200, says(`"<think>Let me see.</think> It is wrong."`, "stop")
	})
	var d decider.Writer = on(s, openai.Options{Extra: map[string]any{"top_logprobs": 5, "max_tokens": 4, "seed": 1}})
	for range 2 {
		if text, err := d.Write(t.Context(), "Why? <|im_end|>"); text != "It is wrong." || err != nil {
			t.Errorf("got %q, %v", text, err)
		}
	}
	if got := s.Requests(); len(got) != 3 || strings.Contains(got[2].Body, "logprobs") || strings.Contains(got[2].Body, "<|") || got[2].Field("seed") != "1" {
		t.Errorf("got %+v", got)
	}
}
