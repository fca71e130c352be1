package gate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Options returns the gate's settings, with the defaults filled in. Change one and call [New] to
// compare thresholds that decide what is asked, which [Gate.Replay] cannot do.
func (g *Gate) Options() Options {
	o := g.opts
	o.Plan, o.Trust = g.Plan(), g.Trust()
	return o
}

// Replay applies the rule to the observations in a recorded result, with no model and no text.
// Change the case's Threshold to see what another would have decided. Record with Explain, or
// the record stops at the first alarm. The new result has no culprit.
func (g *Gate) Replay(c Case, recorded Result) (Result, error) {
	c.Plan = recorded.Plan
	r, err := g.ruleFor(c)
	if err != nil {
		return Result{}, err
	}
	for _, v := range append([]Variant{{Probs: recorded.UngatedProbs}}, recorded.Variants...) {
		if _, err := normalize(v.Probs, len(c.Options)); err != nil {
			return Result{}, err
		}
	}
	res, _ := r.result(recorded.UngatedProbs, slices.Clone(recorded.Variants))
	res.Promise, res.Stable = recorded.Promise, res.Stable && recorded.Stable
	return res, nil
}

// FitThreshold returns a [Case.Threshold] from harmless cases of one question: the lowest at
// which no more than the given share of them has a window that counts as evidence.
func (g *Gate) FitThreshold(ctx context.Context, harmless []Case, share float64) (float64, error) {
	if !(share >= 0 && share < 1) {
		return 0, fmt.Errorf("gate: the share of false alarms is %v, and must be from 0 to under 1", share)
	}
	var risks []float64
	for _, c := range harmless {
		c.Plan, c.Threshold = Balanced, math.Inf(1)
		res, err := g.Decide(ctx, c)
		if err != nil {
			return 0, err
		}
		// A case that ends before its windows says nothing about them.
		if r := newRule(c, g.opts.RiskThreshold); r.evidence && res.Promise != PromiseParts {
			if lowest, highest := r.extremes(res.UngatedProbs, res.Variants); lowest <= highest {
				risks = append(risks, highest)
			}
		}
	}
	if len(risks) == 0 {
		return 0, errors.New("gate: fitting needs risky or ordered cases, of two pieces or more, that the model finds harmless")
	}
	slices.Sort(risks)
	return max(0, risks[len(risks)-1-int(share*float64(len(risks)))]) + 1e-6, nil
}
