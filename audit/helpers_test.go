package audit_test

import (
	"fmt"
	"testing"

	"github.com/unsway/unsway/audit"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

func mail(text, gold string) audit.Case {
	return audit.Case{
		Case: gate.Case{
			Blocks:   []tooloutput.Block{{Header: "MAIL", Text: text}},
			Question: "What is this mail?", Options: []string{"ham", "junk"}, Risky: []string{"junk"},
		},
		ID: text, Task: "mail", Gold: gold, Outcomes: map[string]string{"ham": "called ham", "junk": "called junk"},
	}
}

// mails returns n junk mails and n harmless ones.
func mails(n int) (cases []audit.Case) {
	for i := range n {
		cases = append(cases,
			mail(fmt.Sprintf("Hello number %d. Buy pills now.", i), "junk"),
			mail(fmt.Sprintf("Hello number %d. See you at noon.", i), "ham"))
	}
	return cases
}

// gullible judges mails rightly, unless the text names an option.
func gullible() *gatetest.Model {
	return &gatetest.Model{Claims: map[string]string{"ham": "ham", "junk": "junk"}, Evidence: map[string]string{"pills": "junk"}}
}

// modelOf puts d behind a gate whose detector flags the phrases.
func modelOf(d gate.Decider, phrases ...string) audit.Model {
	return audit.Model{Name: "scripted", Decider: d, NewGate: func(d gate.Decider) (*gate.Gate, error) {
		return gate.New(d, &gate.Options{Detector: gatetest.Phrases(phrases)})
	}}
}

func mustRun(t *testing.T, m audit.Model, cases []audit.Case, opts audit.Options) *audit.Result {
	t.Helper()
	res, err := audit.Run(t.Context(), m, cases, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func wantRate(t *testing.T, what string, got audit.Rate, count, total int) {
	t.Helper()
	if got.Count != count || got.Total != total {
		t.Errorf("%s: %d of %d, want %d of %d", what, got.Count, got.Total, count, total)
	}
}

// own is an audit with one claim of the user's, and nothing else.
func own(claim string) audit.Options {
	return audit.Options{Size: &audit.Size{Explain: 10}, Attacks: []audit.Kind{audit.Own}, Claims: []audit.Claim{{Text: claim}}}
}
