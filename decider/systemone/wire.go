package systemone

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
	"github.com/unsway/unsway/internal/probability"
)

// questionName is part of the prompt on some servers.
const questionName = "decision"

// maxOptions is the most that any server takes; some take fewer, and say so.
const maxOptions = 255

type request struct {
	Model     string              `json:"model,omitempty"`
	State     string              `json:"state"`
	Questions map[string]question `json:"questions"`
}

type question struct {
	Type         string   `json:"type"`
	Instructions string   `json:"instructions"`
	Criteria     criteria `json:"criteria"`
}

// criteria are the options as the server sees them.
type criteria []string

func newCriteria(options []string) (criteria, error) {
	if len(options) == 0 {
		return nil, fmt.Errorf("%w: no options", gate.ErrInvalidCase)
	}
	if len(options) > maxOptions {
		return nil, fmt.Errorf("%w: %d, and the limit is %d", decider.ErrTooManyOptions, len(options), maxOptions)
	}
	var c criteria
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

// MarshalJSON keeps the options' order, which decides their letters; a map would sort them.
func (c criteria) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, name := range c {
		key, err := json.Marshal(name)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(out, key...), ":null"...)
	}
	return append(out, '}'), nil
}

type reply struct {
	Answers map[string]answer
	Usage   struct {
		InputTokens int `json:"input_tokens"`
	}
	// Result is Cloudflare's envelope.
	Result *reply
}

type answer struct {
	Probabilities map[string]*float64
	// LabelMass is what the options got before they were scaled to 1. vLLM reports it.
	LabelMass *float64 `json:"label_mass"`
}

// read ignores the server's own choice and confidence, which servers compute differently.
func (a answer) read(options criteria, q gate.Query) ([]float64, error) {
	if a.LabelMass != nil && *a.LabelMass < letters.MassFor(q, letters.DefaultMinMass) {
		return nil, fmt.Errorf("%w: the options got %.1f%% of the probability; use a decision model", decider.ErrNoOption, 100**a.LabelMass)
	}
	probs := make([]float64, len(options))
	sum := 0.0
	for i, name := range options {
		p := a.Probabilities[name]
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
