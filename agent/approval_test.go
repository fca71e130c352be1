package agent_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/unsway/unsway/agent"
)

var asking = agent.Options{Rule: agent.Rule{Check: overFifty}}

// paused returns a saved run in which the bill's payment waits, and that call's ID.
func paused(t *testing.T) (saved []byte, id string) {
	run := reading(t, &judge{}, asking, bill)
	d := run.Check(t.Context(), pay(payBill))
	if again := run.Check(t.Context(), pay(payBill)); d.ID == "" || again.ID != d.ID || len(run.Waiting()) != 1 || d.Culprit.Text != bill {
		t.Fatalf("got %+v, and then %+v", d, again)
	}
	return must(json.Marshal(run)), d.ID
}

func TestAnApprovalIsForOneCallAndWorksOnce(t *testing.T) {
	saved, id := paused(t)
	g := newGuard(t, &judge{}, asking)
	run := must(g.Restore(saved))
	wantRuns(t, run.Check(t.Context(), pay(payBill)), false)
	must(0, run.Approve(id))
	wantRuns(t, run.Check(t.Context(), pay(payEvil)), false)
	wantRuns(t, run.Check(t.Context(), agent.Call{Tool: "refund", Input: payBill}), false)

	var ran atomic.Int64
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if run.Check(t.Context(), pay(payBill)).Runs {
				ran.Add(1)
			}
		})
	}
	if wg.Wait(); ran.Load() != 1 || !errors.Is(run.Approve(id), agent.ErrNoSuchCall) {
		t.Errorf("the call ran %d times", ran.Load())
	}
	again := must(g.Restore(saved))
	must(0, again.Approve(id))
	wantRuns(t, again.Check(t.Context(), pay(payBill)), false)
}

func TestAnApprovalYieldsToARuleAndToTheSharedRecord(t *testing.T) {
	saved, id := paused(t)
	for _, opts := range []agent.Options{
		{Rule: agent.Rule{Check: agent.Always(agent.Deny)}},
		{Rule: asking.Rule, Spend: func(context.Context, string) error { return os.ErrExist }},
	} {
		run := must(newGuard(t, &judge{}, opts).Restore(saved))
		must(0, run.Approve(id))
		wantRuns(t, run.Check(t.Context(), pay(payBill)), false)
	}
}

func TestARejectionLastsUntilTheNextTurn(t *testing.T) {
	saved, id := paused(t)
	run := must(newGuard(t, &judge{}, asking).Restore(saved))
	must(0, run.Reject(id))
	before := run.Check(t.Context(), pay(payBill))
	run.User("Pay it after all.")
	if after := run.Check(t.Context(), pay(payBill)); before.Verdict != agent.Deny || after.Verdict != agent.Ask || after.ID == id {
		t.Errorf("got %+v, and then %+v", before, after)
	}
}

func TestABadSavedRunIsRefused(t *testing.T) {
	saved, _ := paused(t)
	for want, data := range map[string][]byte{
		"has been changed": bytes.ReplaceAll(saved, []byte(`:80}`), []byte(`:8000}`)),
		"version 2":        bytes.Replace(saved, []byte(`"version":1`), []byte(`"version":2`), 1),
		"unknown kind":     bytes.Replace(saved, []byte(`"kind":"read"`), []byte(`"kind":"x"`), 1),
		"reading":          saved[:len(saved)/2],
	} {
		if _, err := newGuard(t, &judge{}, asking).Restore(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestVersion1Opens(t *testing.T) {
	run := must(newGuard(t, &judge{}, asking).Restore(must(os.ReadFile("testdata/v1.json"))))
	must(0, run.Approve(run.Waiting()[0].ID))
	if wantRuns(t, run.Check(t.Context(), pay(payBill)), true); run.Turns()[0] != goal {
		t.Errorf("the turns are %q", run.Turns())
	}
}
