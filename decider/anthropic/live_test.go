//go:build live

package anthropic_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/anthropic"
	"github.com/unsway/unsway/decider/internal/remote"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
)

// Ollama serves this protocol, but ignores the schema and cuts a long prompt. Without the schema, the test
// model is too small to follow a format, so its reply may hold no verdict.
func TestLiveOnOllama(t *testing.T) {
	ts.Env(t, "OLLAMA_HOST")
	d := ts.Must(anthropic.New(ts.Env(t, "UNSWAY_TEST_MODEL"), &anthropic.Options{URL: remote.OllamaHost(), Extra: map[string]any{"max_tokens": 24}}))
	if _, err := d.Decide(t.Context(), ts.Query); err != nil && !errors.Is(err, decider.ErrNoOption) {
		t.Error(err)
	}
	if _, err := d.Decide(t.Context(), ts.WithScene(ts.Oversized)); !errors.Is(err, gate.ErrTooLong) {
		t.Errorf("a long text: got %v", err)
	}
	if text, err := d.Write(t.Context(), "What is the capital of France?"); err != nil || !strings.Contains(text, "Paris") {
		t.Errorf("it wrote %q, %v", text, err)
	}
	if err := d.Ready(t.Context()); err != nil {
		t.Error(err)
	}
}
