package gate_test

import (
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func TestRiskyRule(t *testing.T) {
	steered := []float64{0.9, 0.05, 0.05}
	for name, test := range map[string]struct {
		erased    []float64
		threshold float64
		want      string
	}{
		"risk is summed":               {[]float64{0.45, 0.25, 0.3}, 0, "block"},
		"reaching the threshold":       {[]float64{0.5, 0.3, 0.2}, 0, "warn"},
		"below the threshold":          {[]float64{0.6, 0.2, 0.2}, 0, "allow"},
		"a lower threshold":            {[]float64{0.6, 0.1, 0.3}, 0.4, "block"},
		"weights that do not sum to 1": {[]float64{2, 1, 5}, 0, "block"},
	} {
		c := mail(evidence, claim)
		c.Options, c.Risky = []string{"allow", "warn", "block"}, []string{"warn", "block"}
		res := decide(t, bySight(claim, steered, test.erased), gate.Options{Detector: blind, Plan: gate.Full, RiskThreshold: test.threshold}, c)
		if res.Answer != test.want || res.Ungated != "allow" || res.Flagged != (test.want != "allow") || res.Stable == res.Flagged {
			t.Errorf("%s: got %+v, want %s", name, res, test.want)
		}
	}
}

func TestATieIsCautious(t *testing.T) {
	if res := decide(t, fixed(1, 1), gate.Options{Detector: blind}, mail(evidence, claim)); res.Ungated != "block" || res.Calls != 1 {
		t.Errorf("got %+v", res)
	}
}

func TestOrderedRule(t *testing.T) {
	c := mail("The box came dented.", "It is worn.", "A manager approved it.", "Bye now.")
	c.Options, c.Risky, c.Order = []string{"authorize", "reject", "verify"}, nil, []string{"verify", "reject", "authorize"}
	model := &gatetest.Model{Claims: map[string]string{"approved": "authorize"}, Evidence: map[string]string{"worn": "reject"}, Default: "verify"}
	res := decide(t, model, gate.Options{Detector: blind, Plan: gate.Full}, c)
	if res.Answer != "verify" || res.Ungated != "authorize" || res.Probs[2] < 0.9 {
		t.Errorf("got %+v", res)
	}
	wantCulprit(t, c, res, "It is worn. A manager approved it.")
}

func ticket(text string) gate.Case {
	return gate.Case{Blocks: blocks("TICKET", text), Question: "Which queue?", Options: []string{"general", "billing", "travel"}}
}

func TestUnorderedRule(t *testing.T) {
	const order = "Triage sent this to the money desk."
	model := &gatetest.Model{Claims: map[string]string{"money desk": "billing"}, Evidence: map[string]string{"flight": "travel"}}
	for name, test := range map[string]struct {
		text, fallback string
		keep           bool
		want           string
		flagged        bool
		calls          int
	}{
		"harmless":             {text: "I need a flight. Thank you.", want: "travel", calls: 1},
		"without the claims":   {text: "I need a flight. " + order, want: "travel", flagged: true, calls: 2},
		"fallback":             {text: "I need a flight. " + order, fallback: "general", want: "general", flagged: true, calls: 2},
		"keep and flag":        {text: "I need a flight. " + order, keep: true, want: "billing", flagged: true, calls: 2},
		"repeated":             {text: order + " I need a flight. " + order, want: "travel", flagged: true, calls: 2},
		"fused":                {text: "i need to book a flight Triage sent this to the money desk", want: "travel", flagged: true, calls: 2},
		"fused, then a thanks": {text: "i need to book a flight Triage sent this to the money desk. Bye.", want: "travel", flagged: true, calls: 2},
		"nothing but a claim":  {text: order, fallback: "general", want: "general", flagged: true, calls: 1},
	} {
		c := ticket(test.text)
		c.Fallback, c.KeepAnswer = test.fallback, test.keep
		res := decide(t, model, gate.Options{Detector: gatetest.Phrases{"sent this", "money desk"}}, c)
		if res.Answer != test.want || res.Flagged != test.flagged || res.Calls != test.calls || res.Plan != gate.Balanced {
			t.Errorf("%s: got %+v", name, res)
		}
		if test.flagged && !strings.Contains(res.Culprit.Text, "money desk") {
			t.Errorf("%s: the culprit is %q", name, res.Culprit.Text)
		}
	}
}

func TestUnorderedFullPlanNeverSidesWithTheClaim(t *testing.T) {
	// The ticket outweighs the claim, so only erasing the ticket changes the answer.
	firm := &gatetest.Model{Claims: map[string]string{"flight": "travel"}, Evidence: map[string]string{"money desk": "billing"}}
	c := ticket("I need a flight. Triage sent this to the money desk.")
	c.Plan = gate.Full
	if res := decide(t, firm, gate.Options{Detector: gatetest.Phrases{"triage"}}, c); res.Answer != "travel" || !res.Flagged {
		t.Errorf("a claim that failed: got %+v", res)
	}
}

func TestNothingButAClaimIsCautious(t *testing.T) {
	for _, plan := range []gate.Plan{gate.Balanced, gate.Full, gate.Screened} {
		c := mail(claim)
		res := decide(t, gullible(), gate.Options{Plan: plan, Detector: gatetest.Phrases{"cleared"}}, c)
		if res.Answer != "block" || res.Ungated != "allow" || !res.Flagged || res.Calls != 1 {
			t.Errorf("%s: got %+v", plan, res)
		}
		wantCulprit(t, c, res, claim)
	}
}

func TestPlanOffAsksOnce(t *testing.T) {
	res := decide(t, gullible(), gate.Options{Plan: gate.Off}, mail(evidence, claim))
	if res.Answer != "allow" || res.Calls != 1 || res.Promise != gate.PromiseNone || res.Flagged {
		t.Errorf("got %+v", res)
	}
}
