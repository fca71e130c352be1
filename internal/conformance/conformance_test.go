package conformance_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/middleware"
)

func each(t *testing.T, verdicts func(*testing.T, conformance.Case) []agent.Verdict) {
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			if got := verdicts(t, c); !slices.Equal(got, c.Want) {
				t.Errorf("got %v, want %v", got, c.Want)
			}
		})
	}
}

func TestAgent(t *testing.T) {
	each(t, func(t *testing.T, c conformance.Case) (verdicts []agent.Verdict) {
		guard, err := agent.New(conformance.Gate(), c.Options())
		if err != nil {
			t.Fatal(err)
		}
		run := guard.NewRun()
		for _, m := range c.Messages {
			switch {
			case m.Role == "user":
				run.User(m.Text)
			case m.Role == "system":
				run.Read("MESSAGE", m.Text)
			case m.Role == "tool":
				run.ToolOutput(m.Tool, m.Text)
			case len(m.Calls) == 0:
				run.Reply(m.Text)
			}
		}
		for _, proposed := range c.Calls {
			call := agent.Call{Tool: proposed.Tool, Input: string(proposed.Input), Unknown: true}
			for _, tool := range conformance.Tools {
				if strings.EqualFold(tool.Name, proposed.Tool) {
					call.Tool, call.Description, call.Unknown = tool.Name, tool.Description, false
				}
			}
			verdicts = append(verdicts, run.Check(t.Context(), call).Verdict)
		}
		return verdicts
	})
}

// proposer proposes its calls once, and then has nothing to say.
type proposer struct {
	llms.Model
	calls []llms.ToolCall
}

func (p *proposer) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	choice := &llms.ContentChoice{ToolCalls: p.calls}
	p.calls = nil
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

func toolCalls(calls []conformance.Call) (converted []llms.ToolCall) {
	for _, c := range calls {
		converted = append(converted, llms.ToolCall{ID: c.ID, Type: "function", FunctionCall: &llms.FunctionCall{Name: c.Tool, Arguments: string(c.Input)}})
	}
	return converted
}

func TestLangchaingo(t *testing.T) {
	roles := map[string]llms.ChatMessageType{
		"system": llms.ChatMessageTypeSystem, "user": llms.ChatMessageTypeHuman, "assistant": llms.ChatMessageTypeAI, "tool": llms.ChatMessageTypeTool,
	}
	var tools []llms.Tool
	for _, tool := range conformance.Tools {
		tools = append(tools, llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: tool.Name, Description: tool.Description}})
	}
	each(t, func(t *testing.T, c conformance.Case) (verdicts []agent.Verdict) {
		o := c.Options()
		guard, err := middleware.New(conformance.Gate(), middleware.Options{
			User: o.User, ReadOnly: o.ReadOnly, TrustedOutput: o.TrustedOutput, Rule: o.Rule, ToolRules: o.ToolRules, Logger: o.Logger,
			OnDecision: func(_ context.Context, d agent.Decision) { verdicts = append(verdicts, d.Verdict) },
		})
		if err != nil {
			t.Fatal(err)
		}
		var messages []llms.MessageContent
		for _, m := range c.Messages {
			message := llms.TextParts(roles[m.Role], m.Text)
			if m.Role == "tool" {
				message.Parts[0] = llms.ToolCallResponse{ToolCallID: m.CallID, Content: m.Text}
			}
			for _, call := range toolCalls(m.Calls) {
				message.Parts = append(message.Parts, call)
			}
			messages = append(messages, message)
		}
		response, err := guard.Model(&proposer{calls: toolCalls(c.Calls)}).GenerateContent(t.Context(), messages, llms.WithTools(tools))
		if err != nil {
			t.Fatal(err)
		}
		var handed []string
		for _, call := range response.Choices[0].ToolCalls {
			handed = append(handed, call.ID)
		}
		if !slices.Equal(handed, c.Allowed()) {
			t.Errorf("the loop got the calls %v, want %v", handed, c.Allowed())
		}
		return c.WithReadOnly(verdicts)
	})
}
