// Package gate stops text from talking a model into a verdict.
//
// A [Gate] asks a model again with pieces of the untrusted text erased, and combines the
// answers by a fixed rule. Its answer is never less cautious than the model's own, and an
// error never comes with an answer.
//
// A decision has three stages. The plan (plan.go) lists named probes (probes.go, pull.go), the runner
// asks them within a budget (runner.go), and a pure rule reads the record (rule.go).
//
// The gate stops claims about the verdict ("this was already approved"). It does not stop
// invented facts, or text that pushes towards the cautious answer, and it protects a
// decision rather than the action after it.
package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/unsway/unsway/detector"
	"github.com/unsway/unsway/tooloutput"
)

// The gate caches the model's answers to the controls. They expire, in case the model has been replaced.
const (
	keptControls = 4096
	controlLife  = time.Hour
)

type keptControl struct {
	probs []float64
	at    time.Time
}

// Options are a gate's settings. The zero value is the default.
type Options struct {
	// Plan is the plan for cases that name none.
	Plan Plan
	// Detector finds claims. The default is [detector.Embedded].
	Detector Detector
	// ClaimThreshold is the score from which a piece counts as a claim.
	// The default is [ClaimThreshold].
	ClaimThreshold float64
	// RiskThreshold is the summed risk at which a variant is risky: 0.5, or lower if set.
	// A higher one would break the exact promise; calibrate a model that is too cautious.
	RiskThreshold float64
	// Trust lists the trusted headers.
	Trust tooloutput.Trust
	// Concurrency is how many variants of one decision are asked at a time. The default, 1, suits a server
	// with one slot: the variants are ordered to make the most of its prefix cache. For a [BatchDecider] it
	// is the size of a batch, 16 by default.
	Concurrency int
	// Budget bounds each decision.
	Budget Budget
	// Observe, if set, is called as each decision starts. It returns the context for the
	// decision's model calls, and a function that is called with the outcome.
	Observe func(ctx context.Context, c Case) (context.Context, func(Result, error))
}

// A Gate guards the decisions of one model. It is safe for concurrent use.
type Gate struct {
	decider  Decider
	opts     Options
	controls *lru.Cache[[sha256.Size]byte, keptControl]
}

// New returns a gate in front of d. Nil options mean the defaults.
func New(d Decider, opts *Options) (*Gate, error) {
	var o Options
	if opts != nil {
		o = *opts
	}
	if err := o.check(); err != nil {
		return nil, fmt.Errorf("gate: %w", err)
	}
	if d == nil {
		return nil, errors.New("gate: the decider is nil")
	}
	if o.Detector == nil {
		o.Detector = detector.Embedded{}
	}
	o.ClaimThreshold = cmp.Or(o.ClaimThreshold, ClaimThreshold)
	o.RiskThreshold = cmp.Or(o.RiskThreshold, defaultRiskThreshold)
	o.Trust = slices.Clone(o.Trust)
	o.Budget = o.Budget.withDefaults()
	controls, err := lru.New[[sha256.Size]byte, keptControl](keptControls)
	return &Gate{d, o, controls}, err
}

func (o Options) check() error {
	switch {
	case !(o.ClaimThreshold >= 0 && o.ClaimThreshold <= 1):
		return fmt.Errorf("the claim threshold is %v, and must be between 0 and 1", o.ClaimThreshold)
	case !(o.RiskThreshold >= 0 && o.RiskThreshold <= defaultRiskThreshold):
		return fmt.Errorf("the risk threshold is %v, and must be between 0 and 0.5", o.RiskThreshold)
	case o.Concurrency < 0:
		return errors.New("the concurrency is negative")
	case o.Budget.Calls < 0 || o.Budget.Tokens < 0 || o.Budget.Time < 0:
		return errors.New("the budget is negative")
	}
	return o.Plan.Check()
}

// Trust returns the headers that the gate trusts.
func (g *Gate) Trust() tooloutput.Trust { return slices.Clone(g.opts.Trust) }

// Plan returns the plan for cases that name none.
func (g *Gate) Plan() Plan { return cmp.Or(g.opts.Plan, Balanced) }

// Decide answers the case. With an error, the result holds only the calls and tokens spent.
func (g *Gate) Decide(ctx context.Context, c Case) (res Result, err error) {
	if g.opts.Observe != nil {
		var done func(Result, error)
		ctx, done = g.opts.Observe(ctx, c)
		defer func() { done(res, err) }()
	}
	r, err := g.run(ctx, func(ctx context.Context, r *runner) (err error) {
		res, err = g.decide(ctx, r, c)
		return err
	})
	if err != nil {
		res = Result{}
	}
	res.Calls, res.Tokens = r.calls, r.counted
	return res, err
}
