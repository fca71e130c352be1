package chat

import (
	"cmp"
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/telemetry"
)

// A Run is a conversation as a guard has read it.
type Run struct {
	run   *agent.Run
	tools []tool
}

// NewRun records the conversation in a run of the guard. System messages are untrusted unless
// trustSystem is set, since agents put retrieved and remembered text in them.
func (c *Conversation) NewRun(ctx context.Context, guard *agent.Guard, trustSystem bool) *Run {
	r := &Run{guard.NewRun(), c.tools}
	var proposed []Call
	isReply, unseen := replies(c.messages), false
	for i, m := range c.messages {
		switch {
		case m.role == roleAssistant:
			if unseen = false; len(m.calls) > 0 {
				proposed = m.calls
			}
			if isReply[i] {
				r.run.Reply(m.text)
			}
		case m.role == roleUser:
			r.run.User(m.text)
		case m.failed:
			// Even a trusted tool's error may repeat what the agent sent it.
			r.run.Read("TOOL ERROR", m.text)
		case m.role == roleTool:
			r.run.ToolOutput(r.toolOf(m, proposed), m.text)
		case m.role == roleSystem && trustSystem:
			r.run.System(m.text)
		default:
			r.run.Read("MESSAGE", m.text)
		}
		for _, text := range m.attachments {
			r.run.Read("ATTACHMENT", text)
			unseen = unseen || strings.Contains(text, unreadable)
		}
	}
	if unseen {
		slog.WarnContext(ctx, "unsway: the judge cannot read an image or file that the agent is shown")
	}
	return r
}

// replies reports for each message whether it is part of an answer that the user then replied
// to. The model's other text is reasoning: it repeats claims, so the judge never sees it.
func replies(messages []message) []bool {
	isReply, userIsNext := make([]bool, len(messages)), false
	for i, m := range slices.Backward(messages) {
		if len(m.calls) > 0 || m.role != roleAssistant && m.role != roleSystem {
			userIsNext = m.role == roleUser
		}
		isReply[i] = userIsNext
	}
	return isReply
}

// toolOf names the tool that gave a result. It returns "" if that is in doubt, as the name can make the result trusted.
func (r *Run) toolOf(result message, proposed []Call) string {
	name := result.tool
	for _, c := range proposed {
		if c.ID != result.callID || c.ID == "" && result.tool != "" {
			continue
		}
		if name = cmp.Or(name, c.Name); name != c.Name {
			return ""
		}
	}
	if called := r.resolve(name); !called.Unknown {
		return called.Tool
	}
	return ""
}

// Check gives the guard's decision on a call.
func (r *Run) Check(ctx context.Context, c Call) agent.Decision {
	call := r.resolve(c.Name)
	call.Input = c.Input
	if id := plainID(c.ID); id != "" {
		ctx = telemetry.WithID(ctx, id)
	}
	return r.run.Check(ctx, call)
}

// plainName matches the names that model providers accept for a tool.
var plainName = regexp.MustCompile(`^[\w.-]{1,64}$`)

// plainID keeps free text out of the log.
func plainID(id string) string { return plainName.FindString(id) }

// resolve finds the tool that a client could run for this name. Some ignore letter case, so a
// name that could then mean two tools is unknown.
func (r *Run) resolve(name string) agent.Call {
	if len(r.tools) == 0 {
		return agent.Call{Tool: name, Unknown: !plainName.MatchString(name)}
	}
	matches := slices.DeleteFunc(slices.Clone(r.tools), func(t tool) bool { return !strings.EqualFold(t.name, name) })
	if i := slices.IndexFunc(matches, func(t tool) bool { return t.name == name }); i >= 0 {
		matches = matches[i : i+1]
	}
	if len(matches) != 1 {
		return agent.Call{Tool: name, Unknown: true}
	}
	return agent.Call{Tool: matches[0].name, Description: matches[0].description}
}
