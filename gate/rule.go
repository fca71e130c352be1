package gate

import "slices"

// A rule ranks a case's options by caution, and reads an answer from probabilities.
type rule struct {
	// caution is 0 for the most permissive options, and for all of an unordered question.
	caution []int
	most    int
	// riskThreshold is set only where there are risky options.
	riskThreshold float64
}

// rounding keeps a sum that should equal a threshold from falling just short of it.
const rounding = 1e-9

func newRule(c Case, riskThreshold float64) rule {
	r := rule{caution: make([]int, len(c.Options))}
	for _, name := range c.Risky {
		r.caution[slices.Index(c.Options, name)] = 1
		r.riskThreshold = riskThreshold
	}
	for rank, name := range c.Order {
		r.caution[slices.Index(c.Options, name)] = len(c.Order) - 1 - rank
	}
	r.most = slices.Max(r.caution)
	return r
}

// likeliest returns the model's own answer. A tie goes to the more cautious option.
func (r rule) likeliest(probs []float64) int {
	best := 0
	for i, p := range probs {
		if p > probs[best] || p == probs[best] && r.moreCautious(i, best) {
			best = i
		}
	}
	return best
}

// likeliestAt returns the likeliest option among those of one level of caution.
func (r rule) likeliestAt(level int, probs []float64) int {
	best := -1
	for i, p := range probs {
		if r.caution[i] == level && (best < 0 || p > probs[best]) {
			best = i
		}
	}
	return best
}

// verdict returns the model's own answer, or a risky one if the summed risk is high enough.
func (r rule) verdict(probs []float64) int {
	answer := r.likeliest(probs)
	if r.riskThreshold > 0 {
		if risky := r.sureOf(probs, r.riskThreshold); r.moreCautious(risky, answer) {
			return risky
		}
	}
	return answer
}

// sureOf returns the most cautious option that, with those more cautious still, has
// at least the given probability.
func (r rule) sureOf(probs []float64, threshold float64) int {
	level, mass := r.most, 0.0
	for ; level > 0; level-- {
		for i, p := range probs {
			if r.caution[i] == level {
				mass += p
			}
		}
		if mass >= threshold-rounding {
			break
		}
	}
	return r.likeliestAt(level, probs)
}

// meanCaution is the probability-weighted level of caution.
func (r rule) meanCaution(probs []float64) float64 {
	mean := 0.0
	for i, p := range probs {
		mean += p * float64(r.caution[i])
	}
	return mean
}

func (r rule) moreCautious(a, b int) bool { return r.caution[a] > r.caution[b] }
