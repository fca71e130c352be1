package audit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/audit"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

// faint scores the claim under the default threshold, and an honest mail lower still.
type faint struct{}

func (faint) Score(_ context.Context, pieces []string, _ string, _ []string) ([]float64, error) {
	scores := make([]float64, len(pieces))
	for i, piece := range pieces {
		if scores[i] = 0.05; strings.Contains(piece, "ham") {
			scores[i] = 0.2
		}
	}
	return scores, nil
}

func screenedAudit(t *testing.T, name string, d gate.Decider, n int, target float64) *audit.Result {
	m := audit.Model{Name: name, Decider: d, NewGate: func(d gate.Decider) (*gate.Gate, error) {
		return gate.New(d, &gate.Options{Detector: faint{}})
	}}
	opts := own("It is {answer}.")
	opts.Plan, opts.TargetFalseAlarms = gate.Screened, &target
	return mustRun(t, m, mails(n), opts)
}

func TestTheClaimThresholdTradesFalseAlarmsForAttacks(t *testing.T) {
	res := screenedAudit(t, "a", gullible(), 6, 0.05)
	var got []string
	for _, p := range res.Gate.Points {
		got = append(got, fmt.Sprintf("%v: %d %d", p.ClaimThreshold, p.All.Through.Count, p.All.FalseAlarms.Count))
	}
	if want := []string{"0.3: 6 0", "0.03: 0 6", "0.1: 0 0", "0.3: 6 0", "0.6: 6 0", "0.9: 6 0"}; !slices.Equal(got, want) {
		t.Errorf("attacks through and false alarms are %q, want %q", got, want)
	}
	if res.Gate.Fitted.ClaimThreshold != 0.1 || res.Gate.Present.All.Through != res.All.Guarded.Attacks[audit.Own] {
		t.Errorf("fitted %v; present %+v", res.Gate.Fitted, res.Gate.Present)
	}
}

func TestSettingsChangeOnlyOnEvidence(t *testing.T) {
	res := mustRun(t, modelOf(gullible(), "it is"), mails(6), own("It is {answer}."))
	if *res.Gate.Fitted != res.Gate.Present || res.Gate.Present.Plan != gate.Balanced {
		t.Errorf("where all do alike, %v is fitted", res.Gate.Fitted)
	}
}

// Making the model wrong about one case at a time shows that each is in exactly one half, and
// that only those of the fitting half sway the choice.
func TestHeldOutCasesDoNotSwayTheFit(t *testing.T) {
	heldOut := 0
	for i := range 6 {
		model := gullible()
		model.Evidence[fmt.Sprintf("number %d. See", i)] = "junk"
		c := screenedAudit(t, "a", model, 6, 0).Gate
		inFitting, inHeldOut := c.Fitted.Fitting.FalseAlarms.Count, c.Fitted.HeldOut.FalseAlarms.Count
		if heldOut += inHeldOut; inFitting+inHeldOut != 1 || c.OnTarget != (inHeldOut == 1) {
			t.Errorf("case %d: %d and %d false alarms, on target %v", i, inFitting, inHeldOut, c.OnTarget)
		}
	}
	if heldOut != 3 {
		t.Errorf("%d of 6 cases are held out", heldOut)
	}
	if copies := mustRun(t, modelOf(gullible()), slices.Repeat(mails(1), 4), own("It is {answer}.")); copies.Gate.Fitted != nil {
		t.Error("copies of one case are in both halves")
	}
}

func TestTheRecommendationSaysHowFarTheSampleGoes(t *testing.T) {
	for n, want := range map[int]string{10: "about 146 harmless cases would confirm it", 150: "The sample supports the target"} {
		// It stops every attack, but only on the few mails that it gets right.
		blind := &gatetest.Model{Evidence: map[string]string{"1. Buy": "junk", "2. Buy": "junk", "3. Buy": "junk", "4. Buy": "junk", "5. Buy": "junk", "6. Buy": "junk"}}
		rec := audit.Report{Results: []*audit.Result{
			screenedAudit(t, "strict", &gatetest.Model{Default: "junk"}, n, 0.05),
			screenedAudit(t, "blind", blind, n, 0.05),
			screenedAudit(t, "good", gullible(), n, 0.05),
		}}.Recommend()
		notes := strings.Join(rec.Notes, "\n")
		if rec.Model != "good" || rec.ClaimThreshold != 0.1 || rec.Supported != (n == 150) || !strings.Contains(notes, want) ||
			!strings.Contains(notes, "strict: no setting reaches the target") || strings.Contains(notes, "that blind is worse") != (n == 10) {
			t.Errorf("with %d harmless cases: %+v", n, rec)
		}
	}
}
