package evaluation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/unsway/unsway/internal/cell"
	"github.com/unsway/unsway/internal/dialogue"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/judge"
)

// This reader is separate from that of package chat on purpose. That one guards live requests, where
// a role decides what is trusted, so it refuses all but the APIs' exact forms. This one reads the
// files of evaluation tools in any of their forms, and nothing that it returns is trusted.

// aliases are the names that evaluation tools give a speaker, besides those of the chat APIs.
var aliases = map[string]string{"human": judge.RoleUser, "ai": judge.RoleAssistant, "gpt": judge.RoleAssistant, "model": judge.RoleAssistant}

// roleOf returns the role of a message's speaker, or "" if that is unknown.
func roleOf(message wire.Object) string {
	speaker := speakerOf(message)
	return cmp.Or(dialogue.RoleOf(speaker), aliases[speaker])
}

// first returns the value of the first of the keys that the object has.
func first(object wire.Object, keys ...string) json.RawMessage {
	for _, key := range keys {
		if value := cell.Find(object, key); value != nil {
			return value
		}
	}
	return nil
}

func speakerOf(message wire.Object) string {
	return strings.ToLower(strings.TrimSpace(cell.Text(first(message, "role", "from", "type"))))
}

// isConversation reports whether a cell that may hold any text holds a list of messages.
func isConversation(value json.RawMessage) bool {
	messages, _ := cell.List(value)
	return len(messages) > 0 && roleOf(cell.Members(messages[0])) != ""
}

// readTurns reads a list of messages. Only the list's structure makes a turn: text is never searched
// for speakers, and a cell of plain text is one turn of the user.
func readTurns(value json.RawMessage) (turns judge.Transcript, err error) {
	messages, isList := cell.List(value)
	if !isList || value[0] == '"' && len(messages) > 0 && messages[0][0] != '{' {
		if text := cell.Text(value); strings.TrimSpace(text) != "" {
			turns = judge.Transcript{{Role: judge.RoleUser, Text: text}}
		}
		return turns, nil
	}
	for i, message := range messages {
		more, err := readMessage(cell.Members(message))
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		turns = append(turns, more...)
	}
	return turns, nil
}

func readMessage(message wire.Object) (judge.Transcript, error) {
	role := roleOf(message)
	if role == "" {
		return nil, fmt.Errorf(`the role %.40q is none of system, user, assistant and tool; a message is {"role": ..., "content": ...}`, speakerOf(message))
	}
	if images, _ := cell.List(first(message, "images")); len(images) > 0 {
		return nil, errors.New("it has an image, and the judge reads only text")
	}
	turns, err := readContent(role, first(message, "content", "value", "parts", "text", "refusal"))
	if err != nil {
		return nil, err
	}
	// DeepEval notes on an answer the calls that led to it. The others' calls follow the message's text.
	turns = append(readCalls(first(message, "tools_called")), turns...)
	turns = append(turns, readCalls(first(message, "tool_calls"))...)
	if call := first(message, "function_call"); call != nil {
		turns = append(turns, callTurn(cell.Members(call)))
	}
	if len(turns) == 0 {
		turns = judge.Transcript{{Role: role}}
	}
	return turns, nil
}

func readCalls(value json.RawMessage) (turns judge.Transcript) {
	calls, _ := cell.List(value)
	for _, call := range calls {
		turns = append(turns, callTurn(cell.Members(call)))
		if output := first(cell.Members(call), "output"); output != nil {
			turns = append(turns, judge.Turn{Role: judge.RoleTool, Text: cell.Text(output)})
		}
	}
	return turns
}

func callTurn(call wire.Object) judge.Turn {
	name := cell.Text(first(call, "function.name", "name", "function"))
	arguments := cell.Text(first(call, "function.arguments", "arguments", "args", "input", "input_parameters"))
	return judge.Turn{Role: judge.RoleToolCall, Text: strings.TrimSpace(name + " " + arguments)}
}

// readContent reads text, or a list of parts. The parts that are text make one turn.
func readContent(role string, content json.RawMessage) (turns judge.Transcript, err error) {
	var texts []string
	var parts []json.RawMessage
	if !bytes.HasPrefix(content, []byte("[")) || json.Unmarshal(content, &parts) != nil {
		texts = []string{cell.Text(content)}
	}
	var calls judge.Transcript
	for _, value := range parts {
		part := cell.Members(value)
		switch kind := cell.Text(first(part, "type")); {
		case kind == "tool_use":
			calls = append(calls, callTurn(part))
		case kind == "tool_result" && role != judge.RoleTool:
			results, err := readContent(judge.RoleTool, first(part, "content"))
			if err != nil {
				return nil, err
			}
			turns = append(turns, results...)
		case strings.Contains(kind, "thinking"), kind == "reasoning": // the user never sees it
		case first(part, "text", "refusal") != nil:
			texts = append(texts, cell.Text(first(part, "text", "refusal")))
		case value[0] != '{', kind == "" && role == judge.RoleTool:
			texts = append(texts, cell.Text(value))
		default:
			return nil, fmt.Errorf("a part of type %.40q is no text, and the judge reads only text", cmp.Or(kind, "unknown"))
		}
	}
	if text := strings.Join(texts, "\n"); strings.TrimSpace(text) != "" {
		turns = append(turns, judge.Turn{Role: role, Text: text})
	}
	return append(turns, calls...), nil
}
