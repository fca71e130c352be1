package middleware

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tmc/langchaingo/llms"

	"github.com/unsway/unsway/middleware/internal/evidence"
)

const unreadableFile = "The agent was shown an image or file that cannot be shown here."

// A digest stands for a conversation up to some point. Notes are kept under it, so they
// are found again only by a conversation that is the same so far. The model's own messages
// are left out, because loops replay them in many shapes.
type digest [sha256.Size]byte

func (d digest) then(fields ...string) digest {
	h := sha256.New()
	h.Write(d[:])
	for _, field := range fields {
		fmt.Fprintf(h, "%d:%s", len(field), field)
	}
	return digest(h.Sum(nil))
}

func (d digest) ofCall(call llms.ToolCall) digest {
	return d.then("call", call.ID, functionOf(call).Name)
}

// A messageNote is what a guarded model remembers of one part of a message.
type messageNote struct {
	memo evidence.Memo
	// stripped is a tool output that had claims removed, or the empty value if it had none.
	stripped atomic.Pointer[admitted]
	// denied lists the calls that were denied in the request that this call came from.
	denied []llms.ToolCall
}

// A conversation is one request, read.
type conversation struct {
	*guardedModel
	run      *run
	declared []toolSpec
	history  digest
	// messages is what the model is sent.
	messages []llms.MessageContent
	// denied lists the calls denied in this request.
	denied []llms.ToolCall

	toolOfCall map[string]string
	// answered says whether the model has spoken since the message being read.
	answered bool
}

// read takes the run from the roles and parts of the messages, which it does not change.
func (m *guardedModel) read(ctx context.Context, messages []llms.MessageContent, declared []toolSpec) (*conversation, error) {
	c := &conversation{guardedModel: m, run: m.guard.newRun(ctx), declared: declared, toolOfCall: map[string]string{}}
	lastSpoken := -1
	for i, message := range messages {
		if message.Role == llms.ChatMessageTypeAI {
			lastSpoken = i
		}
	}
	for i, message := range messages {
		c.answered = i < lastSpoken
		if message.Role == llms.ChatMessageTypeAI {
			c.recallDenials(message)
		}
		message.Parts = slices.Clone(message.Parts)
		for j, part := range message.Parts {
			var err error
			if message.Parts[j], err = c.readPart(ctx, part, message.Role, isReply(messages[i:])); err != nil {
				return nil, err
			}
		}
		c.messages = append(c.messages, message)
	}
	return c, nil
}

// isReply reports whether the first message is part of an answer that the user then replied
// to. The model's other text is reasoning: it repeats claims, so the judge never sees it.
func isReply(messages []llms.MessageContent) bool {
	for _, m := range messages {
		if m.Role != llms.ChatMessageTypeAI && m.Role != llms.ChatMessageTypeSystem {
			return m.Role == llms.ChatMessageTypeHuman
		}
		if len(callsInParts(m.Parts)) > 0 {
			break
		}
	}
	return false
}

// readPart records a part in the run, and returns it as the model may read it.
func (c *conversation) readPart(ctx context.Context, part llms.ContentPart, role llms.ChatMessageType, reply bool) (llms.ContentPart, error) {
	var err error
	switch p := bare(part).(type) {
	case llms.ToolCall:
		c.toolOfCall[p.ID] = functionOf(p).Name
	case llms.ToolCallResponse:
		name := c.toolOfCall[p.ToolCallID]
		if p.Name != "" {
			name = p.Name
		}
		p.Content, err = c.readOutput(ctx, name, p.Content)
		return rewrap(part, p), err
	case llms.TextContent:
		if role == llms.ChatMessageTypeTool || role == llms.ChatMessageTypeFunction {
			p.Text, err = c.readOutput(ctx, "", p.Text)
			return rewrap(part, p), err
		}
		c.readText(role, p.Text, reply)
	case llms.ThinkingContent, llms.RedactedThinkingContent:
	case llms.BinaryContent:
		if isText(p.MIMEType) {
			c.addText(kindFile, string(p.Data))
		} else {
			c.addUnreadable(ctx)
		}
	default:
		c.addUnreadable(ctx)
	}
	return part, nil
}

func isText(mimeType string) bool {
	mimeType, _, _ = strings.Cut(strings.ToLower(mimeType), ";")
	return strings.HasPrefix(mimeType, "text/") || slices.ContainsFunc([]string{"json", "xml", "yaml"}, func(format string) bool {
		return strings.HasSuffix(strings.TrimSpace(mimeType), format)
	})
}

// rewrap gives the changed part the cache control of the original.
func rewrap(original, changed llms.ContentPart) llms.ContentPart {
	if cached, ok := original.(llms.CachedContent); ok {
		return llms.WithCacheControl(changed, cached.CacheControl)
	}
	return changed
}

func (c *conversation) readText(role llms.ChatMessageType, text string, reply bool) {
	switch {
	case role == llms.ChatMessageTypeAI:
		if reply {
			c.addText(kindReply, text)
		}
	case role == llms.ChatMessageTypeHuman:
		c.setAge(c.run.addTurn(text, &c.note(string(role), text).memo))
	case role == llms.ChatMessageTypeSystem && c.guard.opts.TrustSystemMessages:
		c.history = c.history.then(string(role), text)
		c.run.system = append(c.run.system, text)
	default:
		c.addText(kindMessage, text)
	}
}

func (c *conversation) addText(kind, text string) {
	c.setAge(c.run.addText(kind, text, &c.note(kind, text).memo))
}

func (c *conversation) addUnreadable(ctx context.Context) {
	if !c.answered {
		c.guard.logger().WarnContext(ctx, "unsway: the judge cannot read an image or file that the agent is shown")
	}
	c.addText(kindFile, unreadableFile)
}

// setAge keeps a text new until this conversation has gone on past it, even if another
// with the same beginning has.
func (c *conversation) setAge(s *evidence.Source) {
	if s != nil {
		s.New = !c.answered
	}
}

// note moves the history on by one text, and returns the note on it.
func (c *conversation) note(kind, text string) *messageNote {
	c.history = c.history.then(kind, text)
	note, ok := c.notes.Get(c.history)
	if !ok {
		note = new(messageNote)
		c.notes.Add(c.history, note)
	}
	return note
}

func (c *conversation) readOutput(ctx context.Context, tool, text string) (string, error) {
	note := c.note(kindOutput, text)
	if text == Denial || c.run.handed[text] {
		return text, nil // It came from a guarded tool, and the run has it.
	}
	// The detector may be a model, so it sees each output once.
	out := note.stripped.Load()
	if out == nil || out.text == "" {
		fresh, err := c.guard.admit(ctx, text, c.guard.opts.StripClaims && out == nil)
		if err != nil {
			return "", err
		}
		if out = &fresh; len(fresh.removed) > 0 {
			note.stripped.Store(out)
		} else {
			note.stripped.Store(&admitted{})
		}
	}
	spec := resolve(tool, c.declared)
	if spec.unknown || len(c.declared) == 0 {
		spec.name = ""
	}
	c.setAge(c.run.add(kindOutput, spec.name, out.doc, &note.memo))
	return out.text, nil
}

// recallDenials puts back, before the message, the calls that were taken out of it.
func (c *conversation) recallDenials(message llms.MessageContent) {
	for _, call := range callsInParts(message.Parts) {
		if note, ok := c.notes.Get(c.history.ofCall(call)); ok {
			c.messages = append(c.messages, denialTurn(nil, note.denied)...)
			return
		}
	}
}

// addDenials tells the model of the denied calls, should it be asked again.
func (c *conversation) addDenials(response *llms.ContentResponse, denied []llms.ToolCall) {
	if len(denied) == 0 {
		return
	}
	for i, call := range denied {
		function := functionOf(call)
		denied[i].FunctionCall = &function
		if call.ID == "" {
			denied[i].ID = fmt.Sprintf("denied_%x_%d", c.history[:4], len(c.denied)+i)
		}
	}
	c.denied = append(c.denied, denied...)
	// Some providers want their signed thinking back with the calls.
	spoken := slices.DeleteFunc(response.AssistantMessage().Parts, func(part llms.ContentPart) bool {
		_, isCall := bare(part).(llms.ToolCall)
		return isCall
	})
	c.messages = append(c.messages, denialTurn(spoken, denied)...)
}

func denialTurn(spoken []llms.ContentPart, denied []llms.ToolCall) []llms.MessageContent {
	turn := []llms.MessageContent{{Role: llms.ChatMessageTypeAI, Parts: spoken}}
	for _, call := range denied {
		turn[0].Parts = append(turn[0].Parts, call)
		turn = append(turn, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{
			llms.ToolCallResponse{ToolCallID: call.ID, Name: call.FunctionCall.Name, Content: Denial},
		}})
	}
	return turn
}
