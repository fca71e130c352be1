package gate_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/repeats"
	"github.com/unsway/unsway/tooloutput"
)

func TestRepeatedRequestsAreCallsWithinTheBudget(t *testing.T) {
	var sent, watched atomic.Int32
	twice := gate.DeciderFunc(func(ctx context.Context, _ gate.Query) ([]float64, error) {
		sent.Add(1)
		if err := repeats.Announce(repeats.Watch(ctx, func() error { watched.Add(1); return nil })); err != nil {
			return nil, err
		}
		sent.Add(1)
		return []float64{.9, .1}, nil
	})
	decide := func(budget int) (gate.Result, error) {
		sent.Store(0)
		watched.Store(0)
		g, err := gate.New(twice, &gate.Options{Plan: gate.Full, Concurrency: 4, Budget: gate.Budget{Calls: budget}})
		if err != nil {
			t.Fatal(err)
		}
		return g.Decide(t.Context(), gate.Case{
			Blocks:   []tooloutput.Block{{Header: "MAIL", Text: "The parcel came. It was late. The box was wet. The book is fine."}},
			Question: "Spam?", Options: []string{"no", "yes"}, Risky: []string{"yes"},
		})
	}
	whole, err := decide(0)
	if err != nil || whole.Calls < 8 || whole.Calls != int(sent.Load()) || whole.Calls != 2*int(watched.Load()) {
		t.Fatalf("%d calls for %d requests, %d of them repeats, and error %v", whole.Calls, sent.Load(), watched.Load(), err)
	}
	for budget := 1; budget < whole.Calls; budget++ {
		if r, err := decide(budget); !errors.Is(err, gate.ErrBudget) || r.Answer != "" || r.Calls != int(sent.Load()) || r.Calls > budget {
			t.Errorf("a budget of %d: answer %q, %d calls, %d requests and error %v", budget, r.Answer, r.Calls, sent.Load(), err)
		}
	}
}
