package letters

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
)

// ErrNoRoom marks a reply that a larger budget of tokens might complete.
var ErrNoRoom = errors.New("the reply ended before the answer began")

// headers are what Glimmer and Cohere's models write before an answer, without any spaces.
var headers = []string{
	"<|message|>", "to=user<|message|>", "<|start|>assistant<|message|>", "<|start|>assistantto=user<|message|>",
	"<|START_TEXT|>", "<|START_RESPONSE|>",
}

// firstOfAnswer returns the first position after any header.
func (m Method) firstOfAnswer(reply []Position) (Position, error) {
	opening := ""
	for _, p := range reply {
		text := strings.Trim(p.Text, " \t\r\n▁Ġ")
		begun := func(header string) bool { return strings.HasPrefix(header, opening+text) }
		switch {
		// A server may show a header's token as empty text. Such a position is skipped only if the options'
		// letters cannot have enough probability there.
		case text == "" && p.Logprob != nil && math.Exp(*p.Logprob) > 1-m.minMass:
		case text != "" && slices.ContainsFunc(headers, begun):
			opening += text
		case strings.Contains(opening+text, "to=self"):
			return p, ErrThought
		case opening == "" || slices.Contains(headers, opening):
			return p, nil
		default: // it only began like a header
			return reply[0], nil
		}
	}
	return Position{}, fmt.Errorf("%w: %w", decider.ErrNoOption, ErrNoRoom)
}
