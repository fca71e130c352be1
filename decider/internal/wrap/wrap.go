// Package wrap holds what deciders that wrap another one have in common.
package wrap

import (
	"context"
	"fmt"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/probability"
)

// Ask passes each answer to use as it arrives, so that a later failure does not waste it.
// It asks in one batch if d takes batches. Only valid answers reach use, scaled to sum to 1.
func Ask(ctx context.Context, d gate.Decider, qs []gate.Query, use func(i int, a gate.Answer)) error {
	ask := func(i int) (gate.Answer, error) { return d.Decide(ctx, qs[i]) }
	if len(qs) > 1 && Batches(d) {
		answers, err := d.(gate.BatchDecider).DecideBatch(ctx, qs)
		if err != nil {
			return err
		}
		if len(answers) != len(qs) {
			return fmt.Errorf("%w: %d answers to %d queries", gate.ErrInvalidAnswer, len(answers), len(qs))
		}
		ask = func(i int) (gate.Answer, error) { return answers[i], nil }
	}
	for i, q := range qs {
		a, err := ask(i)
		if err != nil {
			return err
		}
		if len(a.Probs) != len(q.Options) {
			return fmt.Errorf("%w: %d values for %d options", gate.ErrInvalidAnswer, len(a.Probs), len(q.Options))
		}
		if a.Probs, err = probability.Normalize(a.Probs); err != nil {
			return fmt.Errorf("%w: %w", gate.ErrInvalidAnswer, err)
		}
		use(i, a)
	}
	return nil
}

// Batches reports whether d gains from being asked in batches.
func Batches(d gate.Decider) bool {
	_, ok := gate.AsBatcher(d)
	return ok
}

// Innermost returns the decider that does the work behind any wrappers.
func Innermost(d gate.Decider) gate.Decider {
	if w, ok := d.(interface{ Unwrap() gate.Decider }); ok {
		return Innermost(w.Unwrap())
	}
	return d
}

// Identifies reports whether d's identity names a model. A wrapper's does only if the
// wrapped decider's does.
func Identifies(d gate.Decider) bool {
	_, outer := d.(decider.Identifier)
	_, inner := Innermost(d).(decider.Identifier)
	return outer && inner
}

// Identity returns d's identity, or "" if it has none.
func Identity(ctx context.Context, d gate.Decider) (string, error) {
	if id, ok := d.(decider.Identifier); ok {
		return id.Identity(ctx)
	}
	return "", nil
}

// One unpacks the result of a batch of one query.
func One(answers []gate.Answer, err error) (gate.Answer, error) {
	if err != nil {
		return gate.Answer{}, err
	}
	return answers[0], nil
}
