package remote

import (
	"context"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/repeats"
)

// Protocols other than Ollama's own cannot forbid truncation, and no reply reports it. But a server cuts
// every long prompt to the same size, so a prompt was read whole exactly when a slightly longer one counts
// more tokens.

// Padding makes a prompt longer by a few tokens. It is never part of a prompt whose answer is used.
const Padding = "\n1 2 3"

// SmallestWindow is the token count below which a prompt is taken to be whole: no server
// cuts to less.
const SmallestWindow = 120

// LooksCut reports whether a prompt's token count is worth the extra request of [CheckUncut]:
// it is close to a usual window size, or too small for the text.
func LooksCut(prompt string, tokens int) bool {
	const slack, mostRunesPerToken = 8, 8
	if tokens < SmallestWindow {
		return false
	}
	step := min(1024, 1<<(bits.Len(uint(tokens+slack))-1))
	nearWindow := step >= 512 && (tokens+slack)%step <= 2*slack
	return nearWindow || utf8.RuneCountInString(prompt) > mostRunesPerToken*tokens
}

// CheckUncut returns an error that wraps gate.ErrTooLong unless padded, which sends the
// prompt again with [Padding], counts more tokens than the prompt did.
func CheckUncut(ctx context.Context, tokens int, padded func() (int, error)) error {
	if err := repeats.Announce(ctx); err != nil {
		return err
	}
	more, err := padded()
	if err == nil && more <= tokens {
		return fmt.Errorf("%w: the server silently cuts prompts to %d tokens; shorten the text, or raise the server's context length", gate.ErrTooLong, more)
	}
	return err
}
