package middleware

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/unsway/unsway/middleware/internal/evidence"
)

// Executor returns a chain that runs e with a verdict before each tool call. It works with
// any agent. Run the returned chain: e itself is not changed, and stays unguarded.
func (g *Guard) Executor(e *agents.Executor) chains.Chain {
	var specs []toolSpec
	for _, t := range e.Agent.GetTools() {
		specs = append(specs, specOf(t))
	}
	g.warnOfUnknownNames(specs)
	return &guardedExecutor{e, g}
}

type guardedExecutor struct {
	*agents.Executor
	guard *Guard
}

var _ callbacks.HandlerHaver = (*guardedExecutor)(nil)

func (e *guardedExecutor) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	r, err := e.begin(ctx, inputs)
	if err != nil {
		return nil, err
	}
	inner := *e.Executor
	inner.Agent = guardedAgent{inner.Agent, e.guard}
	return inner.Call(scope{run: r}.in(ctx), inputs, options...)
}

// begin sorts the inputs into the user's words and untrusted text.
func (e *guardedExecutor) begin(ctx context.Context, inputs map[string]any) (*run, error) {
	key := e.guard.opts.InputKey
	keys := slices.Sorted(maps.Keys(inputs))
	message, ok := inputs[key].(string)
	if !ok {
		return nil, fmt.Errorf("middleware: %w: no text under the input %q; set Options.InputKey to the one of %q that holds the user's message",
			ErrMiswired, key, keys)
	}
	var remembered []string
	if e.Memory != nil {
		remembered = e.Memory.MemoryVariables(ctx)
	}
	r := e.guard.newRun(ctx)
	for _, k := range keys {
		text, _ := inputs[k].(string) // The executor refuses other types.
		switch {
		case k == key:
		case slices.Contains(remembered, k):
			if err := r.addMemory(ctx, e.Memory, text); err != nil {
				return nil, err
			}
		default:
			r.addText(kindInput, text, new(evidence.Memo))
		}
	}
	r.addTurn(message, new(evidence.Memo))
	return r, nil
}

// addMemory takes the roles from the memory's own messages. The flat text that the agent
// gets cannot tell them, since a reply can hold a line that starts with "Human:".
func (r *run) addMemory(ctx context.Context, m schema.Memory, flat string) error {
	var buffer *memory.ConversationBuffer
	switch m := m.(type) {
	case *memory.ConversationBuffer:
		buffer = m
	case *memory.ConversationWindowBuffer:
		buffer = &m.ConversationBuffer
	case *memory.ConversationTokenBuffer:
		buffer = &m.ConversationBuffer
	default:
		r.addText(kindMemory, flat, new(evidence.Memo))
		return nil
	}
	messages, err := buffer.ChatHistory.Messages(ctx)
	if err != nil {
		return fmt.Errorf("middleware: reading the memory: %w", err)
	}
	if same, err := llms.GetBufferString(messages, buffer.HumanPrefix, buffer.AIPrefix); err != nil || !strings.HasSuffix(same, flat) {
		r.addText(kindMemory, flat, new(evidence.Memo)) // The history has changed since it was loaded.
	}
	for _, message := range messages {
		switch message.GetType() {
		case llms.ChatMessageTypeHuman:
			r.addTurn(message.GetContent(), new(evidence.Memo))
		case llms.ChatMessageTypeAI:
			r.addText(kindReply, message.GetContent(), new(evidence.Memo))
		default:
			r.addText(kindMemory, message.GetContent(), new(evidence.Memo))
		}
	}
	return nil
}

// A guardedAgent leaves the plan alone and guards the tools, so that the verdict is about
// the very tool and input that the executor runs, however it reads the plan.
type guardedAgent struct {
	agents.Agent
	guard *Guard
}

func (a guardedAgent) GetTools() []tools.Tool { return a.guard.Tools(a.Agent.GetTools()...) }

func (a guardedAgent) Plan(ctx context.Context, steps []schema.AgentStep, inputs map[string]string, options ...chains.ChainCallOption,
) ([]schema.AgentAction, *schema.AgentFinish, error) {
	planning := scope{run: scopeOf(ctx).run, planner: a.guard}
	return a.Agent.Plan(planning.in(ctx), steps, inputs, options...)
}
