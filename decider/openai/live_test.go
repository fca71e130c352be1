//go:build live

package openai_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/remote"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func TestLiveLlamaServer(t *testing.T) { checkLive(t, ts.Env(t, "UNSWAY_TEST_LLAMA_URL"), "") }

// Ollama's /v1 cuts a long prompt and answers with HTTP 200.
func TestLiveOllama(t *testing.T) {
	ts.Env(t, "OLLAMA_HOST")
	checkLive(t, remote.OllamaHost()+"/v1", ts.Env(t, "UNSWAY_TEST_MODEL"))
}

func TestLiveText(t *testing.T) {
	ts.Env(t, "OLLAMA_HOST")
	for name, url := range map[string]string{"llama-server": ts.Env(t, "UNSWAY_TEST_LLAMA_URL"), "Ollama": remote.OllamaHost()} {
		t.Run(name, func(t *testing.T) {
			opts := &openai.Options{URL: url, Read: decider.Text, Extra: map[string]any{"max_tokens": 48}}
			ts.CheckText(t, ts.Must(openai.New(ts.Env(t, "UNSWAY_TEST_MODEL"), opts)))
		})
	}
}

func checkLive(t *testing.T, url, model string) {
	// Any answer will do: the test model is too small to pick a letter reliably.
	d := ts.Must(openai.New(model, &openai.Options{URL: url, MinMass: 1e-6}))
	gatetest.TestDecider(t, d)
	ts.CheckControlTokens(t, d)
	if a, err := d.Decide(t.Context(), ts.WithScene(strings.Repeat("The parcel came late. ", 30))); err != nil || a.Tokens < remote.SmallestWindow {
		t.Errorf("a text that fits: got %v, %v", a, err)
	}
	if _, err := d.Decide(t.Context(), ts.WithScene(ts.Oversized)); !errors.Is(err, gate.ErrTooLong) {
		t.Errorf("a long text: got %v", err)
	}
	if identity, err := d.Identity(t.Context()); err != nil || strings.Contains(identity, `version=""`) {
		t.Errorf("the identity is %q, %v", identity, err)
	}
}
