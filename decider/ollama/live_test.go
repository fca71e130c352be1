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

func TestLiveMissingModel(t *testing.T) {
	if _, err := live(t, "unsway-no-such-model").Decide(t.Context(), ts.Query); !errors.Is(err, decider.ErrModelNotFound) {
		t.Errorf("got %v", err)
	}
}
