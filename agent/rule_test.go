package agent_test

import (
	"context"
	"errors"
	"testing"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate/gatetest"
)

var overFifty = agent.ByArguments(func(a struct{ Amount float64 }) agent.Verdict {
	if a.Amount > 50 {
		return agent.Ask
	}
	return agent.Allow
})

func TestRulesInCodeCostNoModelCall(t *testing.T) {
	type check = func(context.Context, agent.Call) (agent.Verdict, error)
	for name, test := range map[string]struct {
		check check
		input string
		want  agent.Verdict
		fails bool
	}{
		"allow":         {agent.Always(agent.Allow), "", agent.Allow, false},
		"deny":          {agent.Always(agent.Deny), "", agent.Deny, false},
		"small":         {overFifty, `{"amount":50}`, agent.Allow, false},
		"large":         {overFifty, `{"amount":50.01}`, agent.Ask, false},
		"not a number":  {overFifty, `{"amount":"900"}`, agent.Deny, true},
		"not JSON":      {overFifty, `amount=5`, agent.Deny, true},
		"two values":    {overFifty, `{"amount":5}{"amount":900}`, agent.Deny, true},
		"repeated key":  {overFifty, `{"amount":900,"amount":5}`, agent.Deny, true},
		"in other case": {overFifty, `{"x":[{"a":1}],"amount":900,"AMOUNT":5}`, agent.Deny, true},
		"no verdict":    {agent.Always(9), "", agent.Deny, true},
		"error":         {func(context.Context, agent.Call) (agent.Verdict, error) { return agent.Allow, errors.ErrUnsupported }, "", agent.Deny, true},
		"panic":         {func(context.Context, agent.Call) (agent.Verdict, error) { panic("oops") }, "", agent.Deny, true},
	} {
		model := &gatetest.Model{}
		run := newGuard(t, model, agent.Options{ToolRules: map[string]agent.Rule{"pay": {Check: test.check}}}).NewRun()
		d := run.Check(t.Context(), pay(test.input))
		if d.Verdict != test.want || d.Runs != (test.want == agent.Allow) || (d.Err != nil) != test.fails || len(model.Queries()) > 0 {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestAToolsRuleCanHandACallBackToTheJudge(t *testing.T) {
	opts := agent.Options{Rule: agent.Rule{Check: agent.Always(agent.Deny)}, ToolRules: map[string]agent.Rule{"pay": {Check: agent.Always(agent.Judge)}}}
	run := reading(t, &judge{}, opts, bill)
	wantRuns(t, run.Check(t.Context(), pay(payBill)), true)
	wantRuns(t, run.Check(t.Context(), shell("ls")), false)
}
