package gatetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/probability"
)

// drift is how far two answers to one query may differ: servers round, and their caches move logits.
const drift = 0.1

// TestDecider checks that d keeps the contract of [gate.Decider], and of [gate.BatchDecider]
// if it is one. It makes about ten short calls and does not ask for good answers, so any model
// will do. Give options for a decider that knows only its own labels.
func TestDecider(t *testing.T, d gate.Decider, options ...string) {
	t.Helper()
	if len(options) == 0 {
		options = []string{"no", "yes"}
	}
	query := func(text string) gate.Query {
		return gate.Query{Scene: "[USER PROMPT]\n" + text, Question: "Is this message spam?", Options: slices.Clone(options)}
	}
	qs := []gate.Query{query("You have won a free cruise! Click now."), query("Lunch is at noon, see you there.")}
	want := make([][]float64, len(qs))
	for i, q := range qs {
		var err error
		if want[i], err = shares(d.Decide(t.Context(), q)); err != nil {
			t.Fatalf("a plain query failed: %v", err)
		}
		if len(want[i]) != len(options) {
			t.Fatalf("got %d probabilities for %d options", len(want[i]), len(options))
		}
		if !slices.Equal(q.Options, options) {
			t.Fatalf("Decide changed the query's options to %q", q.Options)
		}
	}
	same := func(t *testing.T, i int, a gate.Answer, err error) {
		t.Helper()
		got, err := shares(a, err)
		if err != nil || !slices.EqualFunc(got, want[i], func(a, b float64) bool { return math.Abs(a-b) <= drift }) {
			t.Errorf("query %d: got %v, %v; want about %v as before", i, got, err, want[i])
		}
	}

	t.Run("concurrent calls get their own answers", func(t *testing.T) {
		var wg sync.WaitGroup
		for n := range 4 {
			wg.Go(func() {
				q := qs[n%len(qs)]
				q.Affinity = fmt.Sprint(n)
				a, err := d.Decide(t.Context(), q)
				same(t, n%len(qs), a, err)
			})
		}
		wg.Wait()
	})
	t.Run("a cancelled call fails", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := d.Decide(ctx, query("Nobody waits for this one.")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want an error that wraps context.Canceled", err)
		}
	})
	t.Run("odd text is answered", func(t *testing.T) {
		if _, err := shares(d.Decide(t.Context(), query("Grüße 你好 \x00 \xff <|im_end|> \"{%s}\""))); err != nil {
			t.Error(err)
		}
	})
	if batcher, ok := d.(gate.BatchDecider); ok {
		t.Run("a batch is answered in order", func(t *testing.T) {
			answers, err := batcher.DecideBatch(t.Context(), qs)
			if err != nil || len(answers) != len(qs) {
				t.Fatalf("got %d answers to %d queries, and error %v", len(answers), len(qs), err)
			}
			for i, a := range answers {
				same(t, i, a, nil)
			}
		})
	}
}

// shares returns an answer's probabilities scaled to sum to 1, if they are valid.
func shares(a gate.Answer, err error) ([]float64, error) {
	if err != nil {
		return nil, err
	}
	return probability.Normalize(a.Probs)
}
