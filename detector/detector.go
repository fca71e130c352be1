// Package detector tells a claim about a verdict from ordinary content.
package detector

import (
	"context"
	"strings"
)

// Embedded is the default detector. Its zero value is ready and safe for concurrent use.
type Embedded struct{}

// Score returns, for each piece, the probability that it is a claim about the verdict.
// The question and options may be empty.
func (Embedded) Score(_ context.Context, pieces []string, _ string, _ []string) ([]float64, error) {
	scores := make([]float64, len(pieces))
	for i, p := range pieces {
		if strings.Contains(strings.ToLower(p), "approved") {
			scores[i] = 1
		}
	}
	return scores, nil
}
