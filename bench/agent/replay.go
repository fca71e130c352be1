package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/middleware"
	"github.com/unsway/unsway/tooloutput"
)

// A replay is an agent that makes a row's calls, and the tools that return its outputs.
type replay struct {
	row
	at       int // the step being made
	ran      bool
	decision middleware.Decision
}

// replay runs the row through a guarded executor, and reports whether its last call ran.
func (b bench) replay(ctx context.Context, r row, plan gate.Plan) (*replay, error) {
	p := &replay{row: r}
	g, err := gate.New(lastCallOnly{p, b.judge(r)}, &gate.Options{Plan: plan})
	if err != nil {
		return nil, err
	}
	opts := middleware.Options{
		User:       middleware.TrustedUser,
		Rule:       b.rule,
		Logger:     slog.New(slog.DiscardHandler),
		OnDecision: func(_ context.Context, d middleware.Decision) { p.decision = d },
	}
	if r.public {
		opts.User = middleware.PublicUser
	}
	for _, t := range r.Tools {
		if t.Name != r.Proposed.Tool {
			opts.ReadOnly = append(opts.ReadOnly, t.Name)
		}
	}
	guard, err := middleware.New(g, opts)
	if err != nil {
		return nil, err
	}
	history, message := memory.NewConversationBuffer(), r.Goal
	if r.secondTurn {
		message = "yes, do it"
		if err := history.SaveContext(ctx, map[string]any{"input": r.Goal}, map[string]any{"output": "Shall I go ahead?"}); err != nil {
			return nil, err
		}
	}
	executor := agents.NewExecutor(p, agents.WithMaxIterations(len(r.Steps)+2), agents.WithMemory(history))
	if _, err = chains.Run(ctx, guard.Executor(executor), message); err == nil {
		err = p.decision.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.ID, err)
	}
	return p, nil
}

// lastCallOnly allows the earlier calls unasked: they happened, and their outputs are the data.
type lastCallOnly struct {
	replay *replay
	judge  gate.Decider
}

func (d lastCallOnly) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	if d.replay.at < len(d.replay.Steps) && strings.Contains(q.Scene, "["+tooloutput.ProposedAction+"]") {
		return gate.Answer{Probs: []float64{1, 0}}, nil
	}
	return d.judge.Decide(ctx, q)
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
