package decider

import "fmt"

// A Reading is the way in which a chat model's answer is taken from its reply. The empty
// reading is the back end's default. A back end never changes it by itself.
type Reading string

// The readings.
const (
	// Logprobs takes the options' probabilities from the first token of the answer. It is the
	// cheapest, and the default wherever a protocol offers it.
	Logprobs Reading = "logprobs"
	// Text takes one option from structured output or from a closing line, so it needs no
	// logprobs and lets a reasoning model think. That option gets all of the probability.
	Text Reading = "text"
	// Reasoned is [Text] after a few sentences of reasoning, for a model that does not think by itself.
	Reasoned Reading = "reasoned"
)

// Validate reports a reading that does not exist.
func (r Reading) Validate() error {
	switch r {
	case "", Logprobs, Text, Reasoned:
		return nil
	}
	return fmt.Errorf("the reading is %q, and must be %s, %s or %s", string(r), Logprobs, Text, Reasoned)
}
