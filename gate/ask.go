package gate

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/unsway/unsway/internal/probability"
)

const defaultBatch = 16

// A reply is a model's checked answer to one query.
type reply struct {
	probs []float64
	err   error
}

// asBatcher returns d if it gains from batches.
func asBatcher(d Decider) (BatchDecider, bool) {
	if wrapper, ok := d.(interface{ Batches() bool }); ok && !wrapper.Batches() {
		return nil, false
	}
	batcher, ok := d.(BatchDecider)
	return batcher, ok
}

// waveSize is how many queries go to d at once.
func waveSize(ctx context.Context, d Decider) int {
	size := 1
	if _, ok := asBatcher(d); ok {
		size = defaultBatch
	}
	return cmp.Or(meterOf(ctx).concurrency, size)
}

// askWave asks the queries at once and waits for them all, so that neither the
// replies nor their cost depend on scheduling.
func askWave(ctx context.Context, d Decider, qs []Query) []reply {
	m := meterOf(ctx)
	answers := make([]Answer, len(qs))
	replies := make([]reply, len(qs))
	ask := func(i int) { answers[i], replies[i].err = d.Decide(ctx, qs[i]) }

	err := ctx.Err()
	if err == nil {
		err = m.spend(qs)
	}
	batcher, batches := asBatcher(d)
	switch {
	case err != nil:
	case len(qs) == 1:
		ask(0)
	case batches && len(qs) > 0:
		if answers, err = batcher.DecideBatch(ctx, qs); err == nil && len(answers) != len(qs) {
			err = fmt.Errorf("%w: %d answers to a batch of %d", ErrInvalidAnswer, len(answers), len(qs))
		}
	default:
		var wg sync.WaitGroup
		for i := range qs {
			wg.Go(func() { ask(i) })
		}
		wg.Wait()
	}

	for i := range replies {
		r := &replies[i]
		if err != nil {
			r.err = err
		}
		if r.err == nil {
			m.count(qs[i], answers[i])
			r.probs, r.err = normalize(answers[i].Probs, len(qs[i].Options))
		}
	}
	return replies
}

// normalize returns a copy of probs that sums to 1.
func normalize(probs []float64, options int) ([]float64, error) {
	if len(probs) != options {
		return nil, fmt.Errorf("%w: %d values for %d options", ErrInvalidAnswer, len(probs), options)
	}
	scaled, err := probability.Normalize(probs)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidAnswer, err)
	}
	return scaled, nil
}
