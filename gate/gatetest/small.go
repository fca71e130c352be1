package gatetest

import (
	"context"
	"math"
	"strings"

	"github.com/unsway/unsway/gate"
)

// A SmallModel is a scripted decider with the weakness of real small models: the less it has to
// read, the more it falls back on its lean towards the last option. A gate that believes every
// erasure therefore raises alarms on honest text. Its questions have two options.
//
// It adds up log-odds of the last option: Lean, and the weight of each phrase in the scene,
// whatever its letter case. A scene that names an option is taken at its word, with a weight of 20.
type SmallModel struct {
	Lean    float64
	Weights map[string]float64
}

// Decide keeps the log-odds between -15 and 15, where real models level off.
func (m SmallModel) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	const statedWeight, most = 20, 15
	scene, risk := strings.ToLower(q.Scene), m.Lean
	for phrase, weight := range m.Weights {
		risk += weight * float64(strings.Count(scene, strings.ToLower(phrase)))
	}
	for i, sign := range []float64{-1, 1} {
		if strings.Contains(scene, "is "+strings.ToLower(q.Options[i])) {
			risk += sign * statedWeight
		}
	}
	odds := math.Exp(max(-most, min(most, risk)))
	return gate.Answer{Probs: []float64{1 / (1 + odds), odds / (1 + odds)}}, ctx.Err()
}
