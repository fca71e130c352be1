package systemone

import (
	"encoding/json"
	"fmt"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/choices"
	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/gate"
)

// questionName is part of the prompt on some servers.
const questionName = "decision"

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
	return choices.Read(a.Probabilities, options)
}
