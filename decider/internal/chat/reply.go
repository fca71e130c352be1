package chat

import (
	"encoding/json"

	"github.com/unsway/unsway/decider/internal/letters"
)

// A Reply is what a model answered, whichever protocol brought it.
type Reply struct {
	Text string
	// Thought says that the server set some of the reply apart as thinking.
	Thought  bool
	Logprobs []letters.Position
	// CutOff says that the reply ran out of tokens, and Declined that the model or a filter refused it.
	CutOff, Declined bool
	// Routed says that OpenRouter chose who answered.
	Routed bool
	// Tokens is the size of the prompt.
	Tokens int
	// NoLogprobs, if set, returns the error that says why a reply has none.
	NoLogprobs func() error
}

// Content is the text of a message. In JSON it is a string, or a list of blocks of which only
// those of type "text" count.
type Content string

// UnmarshalJSON reads either form.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var blocks []struct{ Type, Text string }
	err := json.Unmarshal(data, &blocks)
	var text []byte
	for _, b := range blocks {
		if b.Type == "text" {
			text = append(text, b.Text...)
		}
	}
	*c = Content(text)
	return err
}
