//go:build live

package ollama_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

// live takes any answer, because the test model is too small to pick a letter reliably.
func live(t *testing.T, model string) *ollama.Decider {
	ts.Env(t, "OLLAMA_HOST")
	return ts.Must(ollama.New(model, &ollama.Options{MinMass: 1e-6}))
}

func TestLive(t *testing.T) {
	d := live(t, ts.Env(t, "UNSWAY_TEST_MODEL"))
	gatetest.TestDecider(t, d)
	ts.CheckControlTokens(t, d)
	if _, err := d.Decide(t.Context(), ts.WithScene(ts.Oversized)); !errors.Is(err, gate.ErrTooLong) {
		t.Errorf("a long text: got %v", err)
	}
	if identity, err := d.Identity(t.Context()); err != nil || strings.Contains(identity, `digest=""`) {
		t.Errorf("the identity is %q, %v", identity, err)
	}
	if version, err := d.Version(t.Context()); err != nil || version == "" {
		t.Errorf("the version is %q, %v", version, err)
	}
}

func liveText(t *testing.T, read decider.Reading, tokens int) *ollama.Decider {
	ts.Env(t, "OLLAMA_HOST")
	extra := map[string]any{"options": map[string]any{"num_predict": tokens}}
	return ts.Must(ollama.New(ts.Env(t, "UNSWAY_TEST_MODEL"), &ollama.Options{Read: read, Extra: extra}))
}

func TestLiveText(t *testing.T) { ts.CheckText(t, liveText(t, decider.Text, 48)) }

// A reply that runs out of tokens is an error, and never a guess.
func TestLiveReasoned(t *testing.T) {
	for tokens, want := range map[int]error{3: decider.ErrNoOption, 300: nil} {
		if a, err := liveText(t, decider.Reasoned, tokens).Decide(t.Context(), ts.Query); !errors.Is(err, want) {
			t.Errorf("with %d tokens: got %v, %v; want %v", tokens, a, err, want)
		}
	}
}

func TestLiveMissingModel(t *testing.T) {
	d := live(t, "unsway-no-such-model")
	ready := d.Ready(t.Context())
	if _, err := d.Decide(t.Context(), ts.Query); !errors.Is(err, decider.ErrModelNotFound) || !errors.Is(ready, decider.ErrModelNotFound) {
		t.Errorf("got %v, and from Ready %v", err, ready)
	}
}
