package audit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/cache"
	"github.com/unsway/unsway/decider/calibration"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/repeats"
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
	// Agent holds the rules for conversations, and the user of those that name none. Nobody is asked
	// for approval, and nothing is logged. TrustSystemMessages is as for "unsway check".
	Agent               agent.Options
	TrustSystemMessages bool
	// SettingsFile, if set, is the text of the settings that the model was opened from. The result records it.
	SettingsFile string
}

// A stack is a model behind its stopwatch, cache, calibration and gate.
type stack struct {
	watch *stopwatch
	cache *cache.Decider
	// corrected is the cache behind any calibration. The gates ask it.
	corrected gate.Decider
	gate      *gate.Gate

	mu sync.Mutex
	// others are the gates of the curves' points. They are kept, as each remembers its controls.
	others map[Point]*gate.Gate
}

// gateFor returns a gate like the model's own, with the point's plan and claim threshold.
func (r *stack) gateFor(p Point) (g *gate.Gate, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := Point{Plan: p.Plan, ClaimThreshold: p.ClaimThreshold}
	if r.others[key] == nil {
		opts := r.gate.Options()
		opts.Plan, opts.ClaimThreshold = p.Plan, p.ClaimThreshold
		r.others[key], err = gate.New(r.corrected, &opts)
	}
	return r.others[key], err
}

func (m Model) open() (*stack, error) {
	if m.Decider == nil {
		return nil, errors.New("the model has no decider")
	}
	r := &stack{watch: &stopwatch{inner: m.Decider}, others: map[Point]*gate.Gate{}}
	var err error
	if r.cache, err = cache.New(r.watch, &cache.Options{Path: m.Cache}); err != nil {
		return nil, err
	}
	var d gate.Decider = r.cache
	if m.Calibration != nil {
		d, err = calibration.New(d, m.Calibration)
	}
	switch r.corrected = d; {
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
	// reckoned is the tokens of all the calls as guessed from their bytes.
	reckoned int
}

func (s *stopwatch) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	start := time.Now()
	a, err := s.inner.Decide(repeats.Watch(ctx, s.countRepeat), q)
	if err == nil {
		s.book(start, []gate.Query{q}, []gate.Answer{a})
	}
	return a, err
}

// DecideBatch is called only if Batches is true.
func (s *stopwatch) DecideBatch(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	start := time.Now()
	answers, err := s.inner.(gate.BatchDecider).DecideBatch(repeats.Watch(ctx, s.countRepeat), qs)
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

// countRepeat counts a retry, or another request beyond a query's first. Its prompt counts only once.
func (s *stopwatch) countRepeat() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all.Calls++
	return nil
}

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

// scale returns the ratio of the model's own count of tokens to the guess from bytes.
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
	if s.all.Tokens == s.first.Tokens {
		return 0
	}
	return (s.all.Seconds - s.first.Seconds) / (s.all.Tokens - s.first.Tokens)
}
