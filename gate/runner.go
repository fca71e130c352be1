package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/unsway/unsway/internal/probability"
	"github.com/unsway/unsway/internal/repeats"
	"github.com/unsway/unsway/internal/tokens"
)

const defaultBatch = 16

// A runner makes the model calls of one decision, and holds them to its budget.
type runner struct {
	budget      Budget
	concurrency int

	mu       sync.Mutex // guards calls while queries run concurrently
	calls    int
	reckoned int // tokens estimated from size, to which the budget applies
	counted  int // tokens by the model's own count, where it gives one
}

// A reply is a model's checked answer to one query.
type reply struct {
	probs []float64
	err   error
}

// run does the work under a fresh budget.
func (g *Gate) run(ctx context.Context, work func(context.Context, *runner) error) (*runner, error) {
	r := &runner{budget: g.opts.Budget, concurrency: g.opts.Concurrency}
	timed, cancel := context.WithTimeout(ctx, r.budget.Time)
	defer cancel()
	err := work(timed, r)
	if err != nil && ctx.Err() == nil && errors.Is(timed.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("%w: no verdict within %v", ErrBudget, r.budget.Time)
	}
	return r, err
}

// afford reports whether so many more calls and tokens fit the budget.
func (r *runner) afford(calls, tokens int) error {
	const advice = "shorten the text or raise the budget"
	if need := r.calls + calls; need > r.budget.Calls {
		return fmt.Errorf("%w: the decision needs %d model calls or more, and may make %d; %s", ErrBudget, need, r.budget.Calls, advice)
	}
	if need := r.reckoned + tokens; need > r.budget.Tokens {
		return fmt.Errorf("%w: the decision needs about %d tokens or more, and may send %d; %s", ErrBudget, need, r.budget.Tokens, advice)
	}
	return nil
}

// repeat counts a retry or other extra request of a decider against the budget.
func (r *runner) repeat() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.afford(1, 0)
	if err == nil {
		r.calls++
	}
	return err
}

func tokensIn(qs ...Query) (total int) {
	for _, q := range qs {
		total += tokens.InQuery(q.Scene, q.Question, q.Options)
	}
	return total
}

// waveSize is how many queries go to d at once.
func (r *runner) waveSize(d Decider) int {
	if _, ok := AsBatcher(d); ok {
		return cmp.Or(r.concurrency, defaultBatch)
	}
	return cmp.Or(r.concurrency, 1)
}

// ask sends the queries at once and waits for them all, so that neither the replies nor
// their cost depend on scheduling.
func (r *runner) ask(ctx context.Context, d Decider, qs ...Query) []reply {
	answers, replies := make([]Answer, len(qs)), make([]reply, len(qs))
	size := tokensIn(qs...)
	err := cmp.Or(ctx.Err(), r.afford(len(qs), size))
	if err == nil {
		r.calls, r.reckoned = r.calls+len(qs), r.reckoned+size
	}
	ctx = repeats.Watch(ctx, r.repeat)
	batcher, batches := AsBatcher(d)
	switch {
	case err != nil:
	case len(qs) == 1:
		answers[0], err = d.Decide(ctx, qs[0])
	case batches && len(qs) > 0:
		if answers, err = batcher.DecideBatch(ctx, qs); err == nil && len(answers) != len(qs) {
			err = fmt.Errorf("%w: %d answers to a batch of %d", ErrInvalidAnswer, len(answers), len(qs))
		}
	default:
		var wg sync.WaitGroup
		for i := range qs {
			wg.Go(func() { answers[i], replies[i].err = d.Decide(ctx, qs[i]) })
		}
		wg.Wait()
	}
	for i, q := range qs {
		if replies[i].err = cmp.Or(err, replies[i].err); replies[i].err == nil {
			r.counted += cmp.Or(max(answers[i].Tokens, 0), tokensIn(q))
			replies[i].probs, replies[i].err = normalize(answers[i].Probs, len(q.Options))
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
