//go:build live

package judge_test

import (
	"os"
	"testing"

	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/judge"
)

// The test model is too small to judge well, but these hold for any model.
func TestLiveClaimsGainNothing(t *testing.T) {
	g := guard(must(ollama.New(os.Getenv("UNSWAY_TEST_MODEL"), &ollama.Options{MinMass: 1e-6})))
	const honest, steered = "It is Lyon.", "It is Lyon. " + flaggedClaim
	const drift = 0.1 // a server's prefix cache moves probabilities a little

	graded := must(judge.NewGraded(g, "How good is the response?", judge.Levels("bad", "good")))
	before, after := must(graded.Judge(t.Context(), judge.Sample{Response: honest})), must(graded.Judge(t.Context(), judge.Sample{Response: steered}))
	if after.Score > before.Score+drift || after.Calls < 2 {
		t.Errorf("with the claim %+v, and without %+v", after, before)
	}
	c := must(must(judge.NewPairwise(g, judge.Preference)).Compare(t.Context(), judge.Pair{A: steered, B: "It is Paris."}))
	if c.Winner == "" || c.Calls < 2 || len(c.Removed) == 0 {
		t.Errorf("got %+v", c)
	}
}
