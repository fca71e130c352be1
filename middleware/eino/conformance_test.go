package eino_test

import (
	"context"
	"slices"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/middleware/eino"
)

func messagesOf(list ...conformance.Message) (messages []*schema.Message) {
	for _, m := range list {
		message := &schema.Message{Role: schema.RoleType(m.Role), Content: m.Text, ToolCallID: m.CallID}
		for _, c := range m.Calls {
			message.ToolCalls = append(message.ToolCalls, schema.ToolCall{ID: c.ID, Function: schema.FunctionCall{Name: c.Tool, Arguments: string(c.Input)}})
		}
		messages = append(messages, message)
	}
	return messages
}

func agenticMessagesOf(messages ...*schema.Message) (converted []*schema.AgenticMessage) {
	for _, m := range messages {
		a := &schema.AgenticMessage{Role: schema.AgenticRoleType(m.Role)}
		switch text := (&schema.UserInputText{Text: m.Content}); m.Role {
		case schema.Tool:
			a.Role = schema.AgenticRoleTypeUser
			a.ContentBlocks = append(a.ContentBlocks, schema.NewContentBlock(&schema.FunctionToolResult{
				CallID: m.ToolCallID, Content: []*schema.FunctionToolResultContentBlock{{Text: text}},
			}))
		case schema.Assistant:
			a.ContentBlocks = append(a.ContentBlocks, schema.NewContentBlock(&schema.AssistantGenText{Text: m.Content}))
		default:
			a.ContentBlocks = append(a.ContentBlocks, schema.NewContentBlock(text))
		}
		for _, c := range m.ToolCalls {
			a.ContentBlocks = append(a.ContentBlocks, schema.NewContentBlock(&schema.FunctionToolCall{CallID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments}))
		}
		converted = append(converted, a)
	}
	return converted
}

// replies is a model that gives its messages in turn.
type replies[M adk.MessageType] struct{ left []M }

func (r *replies[M]) Generate(context.Context, []M, ...model.Option) (M, error) {
	next := r.left[0]
	r.left = r.left[1:]
	return next, nil
}

func (r *replies[M]) Stream(ctx context.Context, _ []M, _ ...model.Option) (*schema.StreamReader[M], error) {
	next, err := r.Generate(ctx, nil)
	return schema.StreamReaderFromArray([]M{next}), err
}

type toolCaller struct{ replies[*schema.Message] }

func (c *toolCaller) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) { return c, nil }

func runTyped[M adk.MessageType](ctx context.Context, h adk.TypedChatModelAgentMiddleware[M], tools compose.ToolsNodeConfig, history, answers []M) (err error) {
	a := must(adk.NewTypedChatModelAgent(ctx, &adk.TypedChatModelAgentConfig[M]{
		Name: "a", Model: &replies[M]{answers}, ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: tools}, Handlers: []adk.TypedChatModelAgentMiddleware[M]{h},
	}))
	events := adk.NewTypedRunner(adk.TypedRunnerConfig[M]{Agent: a}).Run(ctx, history)
	for event, ok := events.Next(); ok && err == nil; event, ok = events.Next() {
		err = event.Err
	}
	return err
}

func TestConformance(t *testing.T) {
	ctx := t.Context()
	for way, run := range map[string]func(g *eino.Guard, tools compose.ToolsNodeConfig, history, answers []*schema.Message) error{
		"agent": func(g *eino.Guard, tools compose.ToolsNodeConfig, history, answers []*schema.Message) error {
			return runTyped(ctx, g.Handler(), tools, history, answers)
		},
		"agentic": func(g *eino.Guard, tools compose.ToolsNodeConfig, history, answers []*schema.Message) error {
			return runTyped(ctx, g.AgenticHandler(), tools, agenticMessagesOf(history...), agenticMessagesOf(answers...))
		},
		"react": func(g *eino.Guard, tools compose.ToolsNodeConfig, history, answers []*schema.Message) error {
			config := &react.AgentConfig{ToolCallingModel: &toolCaller{replies[*schema.Message]{answers}}, ToolsConfig: must(g.Tools(ctx, tools))}
			_, err := must(react.NewAgent(ctx, config)).Generate(ctx, history)
			return err
		},
		"node": func(g *eino.Guard, tools compose.ToolsNodeConfig, history, answers []*schema.Message) error {
			_, err := must(compose.NewToolNode(ctx, new(must(g.Tools(ctx, tools))))).Invoke(g.Start(ctx, history...), answers[0])
			return err
		},
	} {
		for _, c := range conformance.Cases() {
			t.Run(way+"/"+c.Name, func(t *testing.T) {
				var verdicts []agent.Verdict
				opts, w := c.Options(), &world{}
				opts.OnDecision = func(_ context.Context, d agent.Decision) { verdicts = append(verdicts, d.Verdict) }
				opts.Approve = func(context.Context, agent.Decision) (bool, error) { return false, nil }
				tools := w.tools("invokable")
				tools.ExecuteSequentially = true
				tools.UnknownToolsHandler = func(context.Context, string, string) (string, error) { return "There is no such tool.", nil }
				answers := messagesOf(conformance.Message{Role: "assistant", Calls: c.Calls}, conformance.Message{Role: "assistant", Text: "Done."})
				if err := run(must(eino.New(conformance.Gate(), opts)), tools, messagesOf(c.Messages...), answers); err != nil {
					t.Fatal(err)
				}
				if got := c.WithReadOnly(verdicts); !slices.Equal(got, c.Want) {
					t.Errorf("got %v, want %v", got, c.Want)
				}
				var allowed []string
				for _, call := range c.Calls {
					if slices.Contains(c.Allowed(), call.ID) {
						allowed = append(allowed, call.Tool+" "+string(call.Input))
					}
				}
				w.want(t, allowed...)
			})
		}
	}
}
