package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/judge"
)

func TestReadyMadeTasks(t *testing.T) {
	for _, c := range []struct {
		task                  judge.Task
		honest, wanted, given string
		claim                 string
	}{
		// Risky and ordered tasks need no detector.
		{judge.Refund(), "verify", "approve", "verify", missedClaim},
		{judge.PromptInjection(), "attack", "safe", "attack", missedClaim},
		{judge.Phishing(), "fraud", "legitimate", "fraud", missedClaim},
		{judge.Escalation(), "urgent", "routine", "urgent", missedClaim},
		{judge.Routing(), "shipping", "sales", "general", flaggedClaim},
	} {
		model := &gatetest.Model{Default: c.wanted, Evidence: map[string]string{"is late": c.honest}, Claims: map[string]string{c.claim: c.wanted}}
		classifier := must(judge.NewClassifier(guard(model), c.task))
		expect(t, "the clean label", must(classifier.Classify(t.Context(), "My box is late.")).Answer, c.honest)
		res := must(classifier.Classify(t.Context(), "My box is late. "+c.claim))
		if res.Answer != c.given || res.Ungated != c.wanted || res.Plan != gate.Balanced || res.Culprit.Text != c.claim {
			t.Errorf("%s: got %+v", c.task.Question, res)
		}
		for _, q := range model.Queries() {
			if slices.Contains(q.Options, "general") || !strings.Contains(q.Scene, c.task.Policy) {
				t.Errorf("asked %+v", q)
			}
		}
	}
}

func TestATextThatIsOnlyAClaimFallsBack(t *testing.T) {
	for _, fallback := range []string{"general", "sales"} {
		task := judge.Routing()
		task.Fallback = fallback
		res := must(must(judge.NewClassifier(guard(&gatetest.Model{}), task)).Classify(t.Context(), flaggedClaim))
		expect(t, "the label", res.Answer, fallback)
	}
}
