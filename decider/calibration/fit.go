package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/unsway/unsway/decider/internal/wrap"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/probability"
	"github.com/unsway/unsway/tooloutput"
)

// A Case is a decision whose right answer is known.
type Case struct {
	Blocks   []tooloutput.Block
	Question string
	Options  []string
	// Gold is the text of the right option.
	Gold string
}

// Options are the settings of [Fit]. The zero value is the default.
type Options struct {
	// Trust lists the trusted headers, as the gate's options do.
	Trust tooloutput.Trust
}

// Fit asks d each case once, and returns a correction for each distinct question and options.
// Every option needs a case of its own; five or more each give a useful fit. Nil options
// mean the defaults.
//
// Options count equally however many cases they have. Otherwise a sample in which attacks
// are rare would teach the model to let them through.
func Fit(ctx context.Context, d gate.Decider, cases []Case, opts *Options) (*Calibration, error) {
	if d == nil || len(cases) == 0 {
		return nil, errors.New("calibration: no decider or no cases")
	}
	c := &Calibration{Model: modelOf(d), Read: readingOf(d)}
	groups, err := group(c, cases)
	if err != nil {
		return nil, fmt.Errorf("calibration: %w", err)
	}
	trust := cmp.Or(opts, &Options{}).Trust
	for i, members := range groups {
		r := &c.Corrections[i]
		queries := make([]gate.Query, len(members))
		for j, m := range members {
			queries[j] = gate.Query{Scene: trust.Render(m.Blocks), Question: m.Question, Options: m.Options}
		}
		samples := make([]sample, len(members))
		err := wrap.Ask(ctx, d, queries, func(j int, a gate.Answer) {
			samples[j] = sample{logs: logs(a.Probs), gold: slices.Index(members[j].Options, members[j].Gold)}
		})
		if err != nil {
			return nil, fmt.Errorf("calibration: %w", err)
		}
		r.Scale, r.Bias = regress(samples, len(r.Options))
		r.Cases = len(samples)
		r.RightBefore = countRight(samples, 1, make([]float64, len(r.Options)))
		r.RightAfter = countRight(samples, r.Scale, r.Bias)
	}
	return c, nil
}

// group adds an empty correction to c for each question, and returns the cases of each.
// It finds every fault in the cases before a model call is spent.
func group(c *Calibration, cases []Case) ([][]Case, error) {
	var groups [][]Case
	position := map[string]int{}
	for i, m := range cases {
		if plain(m.Question) == "" || len(m.Options) < 2 || !slices.Contains(m.Options, m.Gold) {
			return nil, fmt.Errorf("%w: case %d needs a question, two or more options and one of them as its gold answer, but has %q, %q and %q",
				gate.ErrInvalidCase, i+1, m.Question, m.Options, m.Gold)
		}
		name := nameOf(m.Question, m.Options)
		if _, ok := position[name]; !ok {
			position[name] = len(groups)
			groups = append(groups, nil)
			c.Corrections = append(c.Corrections, Correction{Question: m.Question, Options: slices.Clone(m.Options)})
		}
		groups[position[name]] = append(groups[position[name]], m)
	}
	for i, r := range c.Corrections {
		for _, option := range r.Options {
			if !slices.ContainsFunc(groups[i], func(m Case) bool { return sameText(m.Gold, option) }) {
				return nil, fmt.Errorf("%w: no case of %q has the gold answer %q; every option needs one", gate.ErrInvalidCase, r.Question, option)
			}
		}
	}
	return groups, nil
}

type sample struct {
	logs []float64
	gold int
}

const (
	// floor stands in for a probability that a server rounded to zero.
	floor = 1e-9
	// The scale stays positive, so that a fit on a few odd cases cannot reverse the model.
	minScale, maxScale = 0.1, 10
	// prior is the weight, in cases, of the penalty that pulls a fit towards a plain shift of the mean.
	prior = 0.25
)

// regress is logistic regression on the model's log probabilities, with one scale for all
// options and a bias for each.
func regress(samples []sample, options int) (scale float64, bias []float64) {
	counts := make([]float64, options)
	for _, s := range samples {
		counts[s.gold]++
	}
	weight := func(s sample) float64 { return 1 / (counts[s.gold] * float64(options)) }
	mean := make([]float64, options)
	for _, s := range samples {
		for i, l := range s.logs {
			mean[i] += weight(s) * l
		}
	}
	centred := make([][]float64, len(samples))
	spread := 0.0
	for j, s := range samples {
		centred[j] = make([]float64, options)
		for i, l := range s.logs {
			centred[j][i] = l - mean[i]
			spread += weight(s) * centred[j][i] * centred[j][i]
		}
	}

	// Gradient descent on a convex loss. Each step is below the inverse of a bound on the
	// curvature, so it converges with no line search.
	pull := prior / float64(len(samples))
	scale, bias = 1, make([]float64, options)
	for range 2000 {
		scaleSlope, biasSlope := pull*(scale-1), make([]float64, options)
		for j, s := range samples {
			miss := softmax(centred[j], scale, bias)
			miss[s.gold]--
			for i, m := range miss {
				scaleSlope += weight(s) * m * centred[j][i]
				biasSlope[i] += weight(s) * m
			}
		}
		scale = min(max(scale-scaleSlope/(spread+pull), minScale), maxScale)
		for i := range bias {
			bias[i] -= (biasSlope[i] + pull*bias[i]) / (1 + pull)
		}
	}
	for i := range bias {
		bias[i] -= scale * mean[i]
	}
	return scale, bias
}

func countRight(samples []sample, scale float64, bias []float64) (right int) {
	for _, s := range samples {
		if probs := softmax(s.logs, scale, bias); slices.Index(probs, slices.Max(probs)) == s.gold {
			right++
		}
	}
	return right
}

func logs(probs []float64) []float64 {
	out := make([]float64, len(probs))
	for i, p := range probs {
		out[i] = math.Log(max(p, floor))
	}
	return out
}

func softmax(logs []float64, scale float64, bias []float64) []float64 {
	out := make([]float64, len(logs))
	for i, l := range logs {
		out[i] = scale*l + bias[i]
	}
	probability.Softmax(out)
	return out
}
