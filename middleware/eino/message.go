package eino

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/cloudwego/eino/schema"

	"github.com/unsway/unsway/internal/dialogue"
)

// roleOther is the role of text of unknown origin, which is untrusted.
const roleOther = "other"

// unreadable stands for an attachment that is not text.
const unreadable = "The agent was shown an image or file that cannot be shown here."

// A message is what the guard needs of either of Eino's two kinds.
type message struct {
	role, text  string
	attachments []string
	calls       []proposal
	// callID and tool say what a tool's result answers.
	callID, tool string
}

type proposal struct{ id, name, input string }

func readMessages[M *schema.Message | *schema.AgenticMessage](list []M) (messages []message) {
	for _, m := range list {
		if m == nil {
			continue
		}
		switch m := any(m).(type) {
		case *schema.Message:
			messages = append(messages, readMessage(m))
		case *schema.AgenticMessage:
			messages = append(messages, readAgenticMessage(m)...)
		}
	}
	return messages
}

func readMessage(from *schema.Message) message {
	m := message{role: string(from.Role), text: from.Content, callID: from.ToolCallID, tool: from.ToolName}
	for _, c := range from.ToolCalls {
		m.calls = append(m.calls, proposal{c.ID, c.Function.Name, c.Function.Arguments})
	}
	for _, p := range from.MultiContent { //nolint:staticcheck // Eino's models still send it.
		m.addPart(p.Type, p.Text)
	}
	for _, p := range from.AssistantGenMultiContent {
		m.addPart(p.Type, p.Text)
	}
	m.addInputParts(from.UserInputMultiContent)
	m.checkAuthor(from.Extra)
	return m
}

func (m *message) addInputParts(parts []schema.MessageInputPart) {
	for _, p := range parts {
		switch {
		case p.File != nil && p.File.Base64Data != nil:
			m.addFile(*p.File.Base64Data)
		case p.ToolSearchResult != nil:
			m.addJSON(p.ToolSearchResult)
		default:
			m.addPart(p.Type, p.Text)
		}
	}
}

func (m *message) addPart(kind schema.ChatMessagePartType, text string) {
	switch kind {
	case schema.ChatMessagePartTypeText:
		m.addText(text)
	case schema.ChatMessagePartTypeReasoning:
	default:
		m.attachments = append(m.attachments, unreadable)
	}
}

// readAgenticMessage returns the tool results inside a message, and then the message itself.
func readAgenticMessage(from *schema.AgenticMessage) (messages []message) {
	m := message{role: string(from.Role)}
	for _, b := range from.ContentBlocks {
		switch {
		case b == nil, b.Reasoning != nil, b.ServerToolCall != nil, b.MCPToolCall != nil:
		case b.UserInputText != nil:
			m.addText(b.UserInputText.Text)
		case b.AssistantGenText != nil:
			m.addText(b.AssistantGenText.Text)
		case b.FunctionToolCall != nil:
			m.calls = append(m.calls, proposal{b.FunctionToolCall.CallID, b.FunctionToolCall.Name, b.FunctionToolCall.Arguments})
		case b.FunctionToolResult != nil:
			// Text beside a result is not the user's.
			messages, m.role = append(messages, readAgenticResult(b.FunctionToolResult)), roleOther
		case b.UserInputFile != nil:
			m.addFile(b.UserInputFile.Base64Data)
		case b.MCPToolResult != nil && b.MCPToolResult.Error == nil:
			m.attachments = append(m.attachments, b.MCPToolResult.Content)
		case b.UserInputImage != nil, b.UserInputAudio != nil, b.UserInputVideo != nil,
			b.AssistantGenImage != nil, b.AssistantGenAudio != nil, b.AssistantGenVideo != nil:
			m.attachments = append(m.attachments, unreadable)
		default:
			m.addJSON(b)
		}
	}
	m.checkAuthor(from.Extra)
	return append(messages, m)
}

func readAgenticResult(result *schema.FunctionToolResult) message {
	m := message{role: dialogue.Tool, callID: result.CallID, tool: result.Name}
	for _, b := range result.Content {
		switch {
		case b == nil:
		case b.Text != nil:
			m.addText(b.Text.Text)
		case b.File != nil:
			m.addFile(b.File.Base64Data)
		default:
			m.attachments = append(m.attachments, unreadable)
		}
	}
	return m
}

func (m *message) addText(text string) {
	if m.text != "" {
		m.text += "\n\n"
	}
	m.text += text
}

func (m *message) addFile(base64Data string) {
	data, err := base64.StdEncoding.DecodeString(base64Data)
	if err != nil || !utf8.Valid(data) {
		data = nil
	}
	m.attachments = append(m.attachments, cmp.Or(string(data), unreadable))
}

func (m *message) addJSON(part any) {
	data, _ := json.Marshal(part)
	m.attachments = append(m.attachments, cmp.Or(string(data), unreadable))
}

// checkAuthor removes the user's role from a message that Eino wrote. Eino's middleware marks summaries and
// reminders with a key of its own. Messages that pass on what other agents said and read can be told only by
// their prefix.
func (m *message) checkAuthor(extra map[string]any) {
	written := strings.HasPrefix(m.text, "For context: [") || m.text == "For context:" || strings.HasPrefix(m.text, "For context:\n\n")
	for key := range extra {
		written = written || strings.HasPrefix(key, "__") || strings.HasPrefix(key, "_eino_summarization")
	}
	if written && m.role == dialogue.User {
		m.role = roleOther
	}
}
