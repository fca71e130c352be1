package audit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/cache"
	"github.com/unsway/unsway/decider/calibration"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/tokens"
)

// A Model is what an audit measures.
type Model struct {
	Name string
	// Decider is the model itself. The audit adds a cache, so that the plans share answers.
	Decider gate.Decider
	// Cache, if set, is a file that keeps the answers, from which a later audit resumes.
	Cache string
	// Calibration, if set, corrects the model's answers.
	Calibration *calibration.Calibration
	// NewGate, if set, builds the gate in front of d. The default gate has default options.
	NewGate func(d gate.Decider) (*gate.Gate, error)
}

// A rig is a model behind its stopwatch, cache, calibration and gate.
type rig struct {
	watch *stopwatch
	cache *cache.Decider
	gate  *gate.Gate
}

func (m Model) open() (*rig, error) {
	if m.Decider == nil {
		return nil, errors.New("the model has no decider")
	}
	r := &rig{watch: &stopwatch{inner: m.Decider}}
	var err error
	if r.cache, err = cache.New(r.watch, &cache.Options{Path: m.Cache}); err != nil {
		return nil, err
	}
	var d gate.Decider = r.cache
	if m.Calibration != nil {
		d, err = calibration.New(d, m.Calibration)
	}
	switch {
	case err != nil:
	case m.NewGate != nil:
		r.gate, err = m.NewGate(d)
	default:
		r.gate, err = gate.New(d, nil)
	}
	if err != nil {
		return nil, errors.Join(err, r.cache.Close())
	}
	return r, nil
}

// A stopwatch measures the calls that reach the model.
type stopwatch struct {
	inner gate.Decider

	mu sync.Mutex
	// first is kept out of the pace, as the first call may load the model.
	first, all Cost
	// reckoned is what the tokens of all would be, judged by size.
	reckoned int
}

func (s *stopwatch) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	start := time.Now()
	a, err := s.inner.Decide(ctx, q)
	if err == nil {
		s.book(start, []gate.Query{q}, []gate.Answer{a})
	}
	return a, err
}

// DecideBatch is called only if Batches is true.
func (s *stopwatch) DecideBatch(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	start := time.Now()
	answers, err := s.inner.(gate.BatchDecider).DecideBatch(ctx, qs)
	if err == nil && len(answers) == len(qs) {
		s.book(start, qs, answers)
	}
	return answers, err
}

func (s *stopwatch) Batches() bool {
	_, ok := gate.AsBatcher(s.inner)
	return ok
}

func (s *stopwatch) Identity(ctx context.Context) (string, error) {
	if d, ok := s.inner.(decider.Identifier); ok {
		return d.Identity(ctx)
	}
	return "", nil
}

func (s *stopwatch) Unwrap() gate.Decider { return s.inner }

func (s *stopwatch) book(start time.Time, qs []gate.Query, answers []gate.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all.Seconds += time.Since(start).Seconds()
	for i, a := range answers {
		size := reckon(qs[i])
		if s.reckoned += size; a.Tokens <= 0 {
			a.Tokens = size
		}
		s.all.Calls++
		s.all.Tokens += float64(a.Tokens)
	}
	if s.first.Calls == 0 {
		s.first = s.all
	}
}

func reckon(q gate.Query) int { return tokens.InQuery(q.Scene, q.Question, q.Options) }

func (s *stopwatch) spent() Cost {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all
}

// scale returns how many tokens the model counts for each one that is reckoned.
func (s *stopwatch) scale() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reckoned == 0 {
		return 1
	}
	return s.all.Tokens / float64(s.reckoned)
}

// pace returns the seconds that a token takes, or 0 if too little was asked to tell.
func (s *stopwatch) pace() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all.Calls == s.first.Calls {
		return 0
	}
	return (s.all.Seconds - s.first.Seconds) / (s.all.Tokens - s.first.Tokens)
}
