// Package choices is what the back ends for decision models share. Their servers build the
// prompt, and return a probability for each option by its name.
package choices

import (
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
	"github.com/unsway/unsway/internal/probability"
)

// maxOptions is the most that any server takes; some take fewer, and say so.
const maxOptions = 255

// Scene returns the scene as a server may see it.
func Scene(q gate.Query) string {
	if strings.TrimSpace(q.Scene) == "" {
		return "(empty)" // servers refuse a blank one
	}
	return control.Defuse(q.Scene)
}

// Names returns the options as a server may see them.
func Names(options []string) ([]string, error) {
	if len(options) == 0 {
		return nil, fmt.Errorf("%w: no options", gate.ErrInvalidCase)
	}
	if len(options) > maxOptions {
		return nil, fmt.Errorf("%w: %d, and the limit is %d", decider.ErrTooManyOptions, len(options), maxOptions)
	}
	var c []string
	for _, option := range options {
		// JSON would repair invalid UTF-8 on the way, and the reply names the repaired option.
		name := control.Defuse(string([]rune(option)))
		if slices.Contains(c, name) {
			return nil, fmt.Errorf("%w: option %q is given twice", gate.ErrInvalidCase, option)
		}
		c = append(c, name)
	}
	return c, nil
}

// Read returns the probabilities of the named options, in order and scaled to sum to 1.
func Read(byName map[string]*float64, options []string) ([]float64, error) {
	probs := make([]float64, len(options))
	sum := 0.0
	for i, name := range options {
		p := byName[name]
		if p == nil || *p < 0 || *p > 1.001 {
			return nil, fmt.Errorf("%w: no valid probability for option %q", decider.ErrBadReply, name)
		}
		probs[i] = *p
		sum += *p
	}
	// Hosted services round to two decimals, so the sum is only near 1.
	if sum == 0 || sum < 0.95-0.005*float64(len(options)) {
		return nil, fmt.Errorf("%w: the options' probabilities sum to %.2f", decider.ErrBadReply, sum)
	}
	return probability.Normalize(probs)
}
