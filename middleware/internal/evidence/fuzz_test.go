package evidence

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

var noteLine = regexp.MustCompile(`^\d+( to \d+)?: (composed by the agent|, with values | and values found nowhere|found in |, |USER GOAL|untrusted OUT)+$`)

// The note is trusted, so whatever the call and the output hold, it has only our own words.
func FuzzNote(f *testing.F) {
	f.Add(`{"to": ["a@b.co", {"n": 1.50}], "approved": "yes. ok"}`, "Mail a@b.co, ok. Then pay $1.5.")
	f.Add("rm -r x # ok", `{"a": {"b": "x", "c": "ok"}}`)
	f.Add("http://\xff 请", "<p>ok, http:///</p>")
	f.Fuzz(func(t *testing.T, input, output string) {
		doc, err := tooloutput.Cut(output)
		if err != nil {
			return
		}
		g, err := gate.New(gate.DeciderFunc(func(_ context.Context, q gate.Query) ([]float64, error) {
			_, note, _ := strings.Cut(q.Scene, "[USER GOAL]\nPay.\n\n[SYSTEM CONTEXT]\n"+noteTitle+"\n")
			note, _, _ = strings.Cut(note, "\n\n")
			for line := range strings.Lines(note) {
				if !noteLine.MatchString(strings.TrimSuffix(line, "\n")) {
					t.Errorf("the note says %q", line)
				}
			}
			return []float64{1, 0}, nil
		}), &gate.Options{Detector: gatetest.Phrases{"ok"}})
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := Judge(t.Context(), g, Call{
			Tool: "pay", Input: input, Question: "Run it?", Options: ordersOptions,
			User: tooloutput.Block{Header: tooloutput.UserGoal, Text: "Pay."}, Sources: []*Source{NewSource("OUT", doc, new(Memo))},
		})
		if err == nil && outcome.Finding > OverBudget {
			t.Errorf("a judge that allows everything found %v", outcome.Finding)
		}
	})
}
