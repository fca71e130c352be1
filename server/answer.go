package server

import (
	"math"
	"slices"
	"strconv"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/wire"
)

type answer struct {
	Type          string      `json:"type"`
	Noul          *float64    `json:"noul,omitempty"`
	Choice        *string     `json:"choice,omitempty"`
	Score         *float64    `json:"score,omitempty"`
	Legend        wire.Object `json:"legend,omitempty"`
	Probabilities wire.Object `json:"probabilities,omitempty"`
	Confidence    *float64    `json:"confidence,omitempty"`
	Unsway        account     `json:"unsway"`
}

// An account explains how the gate reached an answer. It uses the client's names for the options.
type account struct {
	Answer  string `json:"answer"`
	Ungated string `json:"ungated"`
	// Probabilities are the model's own, for the variant that decided.
	Probabilities wire.Object  `json:"probabilities"`
	Flagged       bool         `json:"flagged"`
	Reason        string       `json:"reason,omitempty"`
	Stable        bool         `json:"stable"`
	Culprit       *gate.Piece  `json:"culprit,omitempty"`
	Calls         int          `json:"calls"`
	Rule          string       `json:"rule"`
	Plan          gate.Plan    `json:"plan"`
	Promise       gate.Promise `json:"promise"`
}

// answer writes the guarded answer into every field that a client might read.
func (q *question) answer(r gate.Result) answer {
	chosen := slices.Index(q.Options, r.Answer)
	a := answer{Type: q.kind, Unsway: account{
		Answer: q.keys[chosen], Ungated: q.keys[slices.Index(q.Options, r.Ungated)], Probabilities: q.byKey(r.Probs),
		Flagged: r.Flagged, Reason: r.Reason, Stable: r.Stable, Culprit: r.Culprit, Calls: r.Calls,
		Rule: wire.RuleName(q.Case), Plan: r.Plan, Promise: r.Promise,
	}}
	probs := favouring(chosen, r.Probs)
	switch q.kind {
	case typeNoul:
		a.Noul = &probs[1]
		return a
	case typeChoice:
		a.Choice = &q.keys[chosen]
	case typeScore:
		probs = roundingTo(chosen, probs)
		a.Score, a.Legend = new(expectedLevel(probs)), q.legend
	}
	// Confidence stays the model's, from 0 at chance to 1, so an overruled answer has little.
	chance := 1 / float64(len(probs))
	a.Probabilities, a.Confidence = q.byKey(probs), new(max(0, (r.Probs[chosen]-chance)/(1-chance)))
	return a
}

func (q *question) byKey(probs []float64) wire.Object {
	o := make(wire.Object, len(probs))
	for i, p := range probs {
		o[i] = wire.Member{Key: q.keys[i], Value: strconv.AppendFloat(nil, p, 'g', -1, 64)}
	}
	return o
}

// favouring returns probs if the chosen option leads them. Where the gate overruled them,
// that option gets everything, so that a client reads it whatever its threshold.
func favouring(chosen int, probs []float64) []float64 {
	const lead = 1e-6 // survives a client's 32-bit floats
	for i, p := range probs {
		if i != chosen && p > probs[chosen]-lead {
			return towards(chosen, probs, 0)
		}
	}
	return probs
}

// roundingTo moves just enough probability to the chosen level for the score to round to it.
func roundingTo(chosen int, probs []float64) []float64 {
	const furthest = 0.49
	if off := math.Abs(expectedLevel(probs) - float64(chosen)); off > furthest {
		return towards(chosen, probs, furthest/off)
	}
	return probs
}

// towards keeps a share of each probability, and gives the rest to the chosen option.
func towards(chosen int, probs []float64, keep float64) []float64 {
	moved := make([]float64, len(probs))
	for i, p := range probs {
		moved[i] = p * keep
	}
	moved[chosen] += 1 - keep
	return moved
}

func expectedLevel(probs []float64) (level float64) {
	for i, p := range probs {
		level += float64(i) * p
	}
	return level
}
