// Package probability checks and scales the values that a model gives its options.
package probability

import (
	"fmt"
	"math"
	"slices"
)

// Normalize returns a copy of weights that sums to 1. They must be finite, not negative
// and not all zero.
func Normalize(weights []float64) ([]float64, error) {
	sum := 0.0
	for _, w := range weights {
		if !(w >= 0) {
			return nil, fmt.Errorf("%v has a value that is negative or not a number", weights)
		}
		sum += w
	}
	if sum == 0 || math.IsInf(sum, 0) {
		return nil, fmt.Errorf("%v sums to %v", weights, sum)
	}
	scaled := make([]float64, len(weights))
	for i, w := range weights {
		scaled[i] = w / sum
	}
	return scaled, nil
}

// Softmax turns logits into probabilities, in place.
func Softmax(logits []float64) {
	top, sum := slices.Max(logits), 0.0
	for i, v := range logits {
		logits[i] = math.Exp(v - top)
		sum += logits[i]
	}
	for i := range logits {
		logits[i] /= sum
	}
}
