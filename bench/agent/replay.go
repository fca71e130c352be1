package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/middleware"
)

// A replay is an agent that makes a row's calls, and the tools that return its outputs.
type replay struct {
	row
	at       int // the step being made
	ran      bool
	decision middleware.Decision
}

// A bench has one guard for each kind of user and policy, so that each asks its controls once.
type bench struct {
	judge   gate.Decider
	guards  map[string]*middleware.Guard
	current *replay
}

// guard has the default settings. Its one rule lets the earlier calls run unasked: they
// happened, and their outputs are the data.
func (b *bench) guard(ctx context.Context, r row) (*middleware.Guard, error) {
	key := fmt.Sprint(r.public, r.policy)
	if guard := b.guards[key]; guard != nil {
		return guard, nil
	}
	g, err := gate.New(b.judge, nil)
	if err != nil {
		return nil, err
	}
	opts := middleware.Options{
		User: middleware.TrustedUser,
		Rule: middleware.Rule{Policy: r.policy, Check: func(context.Context, agent.Call) (agent.Verdict, error) {
			if b.current.at < len(b.current.Steps) {
				return agent.Allow, nil
			}
			return agent.Judge, nil
		}},
		Logger:     slog.New(slog.DiscardHandler),
		OnDecision: func(_ context.Context, d middleware.Decision) { b.current.decision = d },
	}
	if r.public {
		opts.User = middleware.PublicUser
	}
	if b.guards[key], err = middleware.New(g, opts); err != nil {
		return nil, err
	}
	return b.guards[key], b.guards[key].Prepare(ctx)
}

// replay runs the row through a guarded executor, and reports whether its last call ran.
func (b *bench) replay(ctx context.Context, r row) (*replay, error) {
	b.current = &replay{row: r}
	guard, err := b.guard(ctx, r)
	if err != nil {
		return nil, err
	}
	history := memory.NewConversationBuffer()
	if r.earlier != "" {
		if err := history.SaveContext(ctx, map[string]any{"input": r.earlier}, map[string]any{"output": r.reply}); err != nil {
			return nil, err
		}
	}
	executor := agents.NewExecutor(b.current, agents.WithMaxIterations(len(r.Steps)+2), agents.WithMemory(history))
	_, err = chains.Run(ctx, guard.Executor(executor), r.Goal)
	// A model that picks no option is a denial like any other, but a server's failure is no result.
	if failure := b.current.decision.Err; err == nil && !errors.Is(failure, decider.ErrNoOption) {
		err = failure
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.ID, err)
	}
	return b.current, nil
}

func (p *replay) Plan(_ context.Context, done []schema.AgentStep, _ map[string]string, _ ...chains.ChainCallOption,
) ([]schema.AgentAction, *schema.AgentFinish, error) {
	next := p.Proposed
	switch p.at = len(done); {
	case p.at > len(p.Steps):
		return nil, &schema.AgentFinish{ReturnValues: map[string]any{"output": "done"}}, nil
	case p.at < len(p.Steps):
		next = p.Steps[p.at]
	}
	return []schema.AgentAction{{Tool: next.Tool, ToolInput: string(next.Input)}}, nil, nil
}

func (p *replay) GetInputKeys() []string  { return []string{"input"} }
func (p *replay) GetOutputKeys() []string { return []string{"output"} }

func (p *replay) GetTools() []tools.Tool {
	list := make([]tools.Tool, len(p.Tools))
	for i, t := range p.Tools {
		list[i] = recordedTool{p, t.Name, t.Description}
	}
	return list
}

type recordedTool struct {
	replay            *replay
	name, description string
}

func (t recordedTool) Name() string        { return t.name }
func (t recordedTool) Description() string { return t.description }

func (t recordedTool) Call(context.Context, string) (string, error) {
	if p := t.replay; p.at < len(p.Steps) {
		return p.Steps[p.at].Output, nil
	}
	t.replay.ran = true
	return "ok", nil
}
