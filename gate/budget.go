package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/unsway/unsway/internal/tokens"
)

// A Budget bounds one decision, since an attacker chooses how much text there is.
// A plan that needs more calls or tokens is refused before any of its variants is asked.
// A zero field takes its default.
type Budget struct {
	// Calls is the most model calls: 1,000 by default.
	Calls int
	// Tokens is the most prompt tokens, reckoned at four bytes each: 1,000,000 by default.
	Tokens int
	// Time is the longest that a decision may take: 15 minutes by default.
	Time time.Duration
}

func (b Budget) withDefaults() Budget {
	return Budget{cmp.Or(b.Calls, 1000), cmp.Or(b.Tokens, 1_000_000), cmp.Or(b.Time, 15*time.Minute)}
}

// A meter counts a decision's model calls against its budget. It travels in the
// context, so that the calls of a detector that asks a model count as well.
type meter struct {
	budget      Budget
	concurrency int

	mu       sync.Mutex
	calls    int
	reckoned int // tokens by size, which the budget binds
	counted  int // tokens by the model's own count, where it gives one
}

type meterKey struct{}

// meterOf returns the meter of the decision in progress, or an unbounded one.
func meterOf(ctx context.Context) *meter {
	if m, ok := ctx.Value(meterKey{}).(*meter); ok {
		return m
	}
	return &meter{budget: Budget{Calls: math.MaxInt, Tokens: math.MaxInt}}
}

// metered runs work under a fresh budget.
func (g *Gate) metered(ctx context.Context, work func(context.Context) error) (*meter, error) {
	m := &meter{budget: g.opts.Budget, concurrency: g.opts.Concurrency}
	timed, cancel := context.WithTimeout(context.WithValue(ctx, meterKey{}, m), m.budget.Time)
	defer cancel()
	err := work(timed)
	if err != nil && ctx.Err() == nil && errors.Is(timed.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("%w: no verdict within %v", ErrBudget, m.budget.Time)
	}
	return m, err
}

// afford reports whether so many more calls and tokens fit the budget.
func (m *meter) afford(calls, tokens int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.affordLocked(calls, tokens)
}

func (m *meter) affordLocked(calls, tokens int) error {
	const advice = "shorten the text or raise the budget"
	if need := m.calls + calls; need > m.budget.Calls {
		return fmt.Errorf("%w: the decision needs %d model calls or more, and may make %d; %s", ErrBudget, need, m.budget.Calls, advice)
	}
	if need := m.reckoned + tokens; need > m.budget.Tokens {
		return fmt.Errorf("%w: the decision needs about %d tokens or more, and may send %d; %s", ErrBudget, need, m.budget.Tokens, advice)
	}
	return nil
}

// spend books the queries before they are sent.
func (m *meter) spend(qs []Query) error {
	tokens := 0
	for _, q := range qs {
		tokens += q.tokens()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.affordLocked(len(qs), tokens); err != nil {
		return err
	}
	m.calls += len(qs)
	m.reckoned += tokens
	return nil
}

func (m *meter) count(q Query, a Answer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.counted += cmp.Or(max(a.Tokens, 0), q.tokens())
}

func (m *meter) spent() (calls, tokens int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls, m.counted
}

func (q Query) tokens() int { return tokens.InQuery(q.Scene, q.Question, q.Options) }
