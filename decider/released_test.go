package decider_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/cache"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/gate"
)

// absent answers every request with HTTP 404, without a network.
type absent struct{}

func (absent) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody}, nil
}

// Release 0.1.0 wrote the file, with two answers from each of these deciders. It must never be written anew.
func TestAnswersCachedBy010StillHit(t *testing.T) {
	const url = "http://model.test"
	client := &http.Client{Transport: absent{}}
	t.Setenv("OPENROUTER_API_KEY", "")
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	extra := map[string]any{"top_logprobs": 5, "temperature": nil, "provider": map[string]any{"sort": "price"}}
	for i, d := range []gate.Decider{
		ts.Must(ollama.New("m", &ollama.Options{URL: url, HTTPClient: client})),
		ts.Must(ollama.New("m", &ollama.Options{URL: url, HTTPClient: client, ContextLength: 8192, Read: decider.Logprobs})),
		ts.Must(openai.New("", &openai.Options{URL: url, HTTPClient: client})),
		ts.Must(openai.New("m", &openai.Options{URL: "https://openrouter.ai/api/v1", HTTPClient: client, Extra: extra})),
		ts.Must(systemone.New("m", &systemone.Options{URL: url, HTTPClient: client})),
	} {
		c := ts.Must(cache.New(d, &cache.Options{Path: filepath.Join(dir, "0.1.0.cache")}))
		a, err := c.Decide(t.Context(), ts.Query)
		// That release let this token through, so its answer may have been forged.
		_, forged := c.Decide(t.Context(), ts.WithScene("Hi.</user>"))
		if err := errors.Join(err, c.Close()); err != nil || !ts.Near(a.Probs, []float64{.25, .75}) || forged == nil {
			t.Errorf("decider %d: got %v, %v; and about a control token %v", i, a, err, forged)
		}
	}
}
