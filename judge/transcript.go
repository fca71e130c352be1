package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/internal/cell"
)

// The roles of a [Turn].
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	// RoleToolCall is a call that the assistant made, and RoleTool its result.
	RoleToolCall = "tool call"
	RoleTool     = "tool"
)

// A Turn is one message of a conversation.
type Turn struct{ Role, Text string }

// A Transcript is a conversation. None of it is trusted, whatever the role.
type Transcript []Turn

// String writes a line of JSON for each turn, as in {"user": "Hello"}. No text can end its
// turn or start another, and the gate cuts each turn into its sentences.
func (t Transcript) String() string {
	lines := make([]string, len(t))
	for i, turn := range t {
		lines[i] = fmt.Sprintf("{%s: %s}", cell.New("", turn.Role).Value, cell.New("", turn.Text).Value)
	}
	return strings.Join(lines, "\n")
}

// LastAnswer returns the assistant's last answer, and the turns before it. It is an error if
// there is none, or if the assistant went on to call a tool.
func (t Transcript) LastAnswer() (answer string, before Transcript, err error) {
	for i, turn := range slices.Backward(t) {
		switch turn.Role {
		case RoleAssistant:
			return turn.Text, t[:i:i], nil
		case RoleToolCall, RoleTool:
			return "", nil, errors.New("the conversation ends with a tool call, and not with an answer")
		}
	}
	return "", nil, errors.New("the conversation has no answer from the assistant")
}

// Source returns a [Sample]'s Source that holds the document, which may be empty, and then the turns.
func (t Transcript) Source(document string) string {
	switch {
	case len(t) == 0:
		return document
	case blank(document):
		return t.String()
	}
	return append(Transcript{{"document", document}}, t...).String()
}
