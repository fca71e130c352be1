package verdict

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/internal/control"
)

// The marks that models put round their thinking, which some servers leave in the reply.
var (
	thoughtStart = regexp.MustCompile(`(?i)^\s*(?:<(?:seed:)?(?:think|thinking|thought)>|\[THINK\]|◁think▷|<\|channel\|?>)`)
	thoughtEnd   = regexp.MustCompile(`(?i)</(?:seed:)?(?:think|thinking|thought)>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>`)
	answerTags   = regexp.MustCompile(`^<(?:response|answer)>|</(?:response|answer)>$`)
)

// WithoutThought returns what a reply says after its thinking, or "" if that never ends.
// Given is the untrusted text that the model read.
func WithoutThought(reply, given string) string {
	opened := thoughtStart.MatchString(reply)
	switch end := thoughtEnd.FindStringIndex(reply); {
	case end == nil && opened:
		return ""
	// Some templates open the thought themselves. But an end without a start may also be a quote.
	case end != nil && (opened || !thoughtEnd.MatchString(strings.Join(strings.Fields(given), ""))):
		reply = reply[end[1]:]
	}
	return strings.TrimSpace(answerTags.ReplaceAllString(strings.TrimSpace(reply), ""))
}

// Written returns a reply to prompt as a [decider.Writer] gives it.
func Written(reply, prompt string, cutOff bool) (string, error) {
	text := control.Defuse(WithoutThought(reply, prompt))
	switch {
	case text == "":
		return "", fmt.Errorf("%w: the model wrote no text", decider.ErrBadReply)
	case cutOff:
		text += "…"
	}
	return text, nil
}
