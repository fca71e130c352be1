package dialogue_test

import (
	"strings"
	"testing"

	"github.com/unsway/unsway/internal/dialogue"
)

func TestOnlyAnAnswerThatTheUserRespondedToIsAReply(t *testing.T) {
	// A star marks the replies, and "+call" a message that calls a tool.
	for _, conversation := range []string{
		"user assistant",
		"user assistant* user",
		"user assistant* assistant* system user",
		"user assistant assistant+call tool assistant* user",
		"user assistant+call user",
		"user assistant tool user",
		"user assistant other user",
	} {
		messages := strings.Fields(conversation)
		got := dialogue.Replies(messages, func(m string) (string, bool) { return strings.CutSuffix(strings.TrimSuffix(m, "*"), "+call") })
		for i, m := range messages {
			if got[i] != strings.HasSuffix(m, "*") {
				t.Errorf("%s: got %v", conversation, got)
			}
		}
	}
}
