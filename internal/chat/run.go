package chat

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/dialogue"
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
	isReply := dialogue.Replies(c.messages, func(m message) (string, bool) { return m.role, len(m.calls) > 0 })
	unseen := false
	for i, m := range c.messages {
		switch {
		case m.role == dialogue.Assistant:
			if unseen = false; len(m.calls) > 0 {
				proposed = m.calls
			}
			if isReply[i] {
				r.run.Reply(m.text)
			}
		case m.role == dialogue.User:
			r.run.User(m.text)
		case m.failed:
			// Even a trusted tool's error may repeat what the agent sent it.
			r.run.Read("TOOL ERROR", m.text)
		case m.role == dialogue.Tool:
			r.run.ToolOutput(r.toolOf(m, proposed), m.text)
		case m.role == dialogue.System && trustSystem:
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

// plainID keeps free text out of the log.
func plainID(id string) string { return dialogue.PlainName.FindString(id) }

// resolve finds the tool that a client could run for this name. Some ignore letter case, so a
// name that could then mean two tools is unknown.
func (r *Run) resolve(name string) agent.Call {
	if len(r.tools) == 0 {
		return agent.Call{Tool: name, Unknown: !dialogue.PlainName.MatchString(name)}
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
