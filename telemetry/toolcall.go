package telemetry

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/unsway/unsway/agent"
)

// ToolCall is an [agent.Options.OnDecision] that counts each verdict.
func (rec *Recorder) ToolCall(ctx context.Context, d agent.Decision) {
	rec.toolCalls.Add(ctx, 1, metric.WithAttributes(
		attribute.String("unsway.verdict", d.Verdict.String()), attribute.Bool("unsway.runs", d.Runs), attribute.Bool("unsway.failed", d.Err != nil)))
}

type toolCallEntry struct {
	heading
	Kind     string        `json:"kind"`
	ToolHash string        `json:"tool_hash"`
	Tool     string        `json:"tool,omitempty"`
	Input    loggedText    `json:"input"`
	Verdict  agent.Verdict `json:"verdict"`
	Runs     bool          `json:"runs"`
	Reason   string        `json:"reason"`
	Culprit  *loggedSource `json:"culprit,omitempty"`
	Error    string        `json:"error,omitempty"`
	Calls    int           `json:"calls"`
	Tokens   int           `json:"tokens"`
}

type loggedSource struct {
	Source string `json:"source"`
	loggedText
}

// ToolCall is an [agent.Options.OnDecision] that logs each verdict. The tool's name counts as
// content, since the agent can make one up.
func (l *Log) ToolCall(ctx context.Context, d agent.Decision) {
	e := toolCallEntry{
		heading: newHeading(ctx, time.Now()), Kind: "tool_call", ToolHash: l.Hash(d.Tool), Tool: l.reveal(d.Tool), Input: l.text(d.Input),
		Verdict: d.Verdict, Runs: d.Runs, Reason: d.Reason, Calls: d.Calls, Tokens: d.Tokens,
	}
	if d.Culprit != nil {
		e.Culprit = &loggedSource{d.Culprit.Source, l.text(d.Culprit.Text)}
	}
	if d.Err != nil {
		e.Error = l.reveal(d.Err.Error())
	}
	l.write(ctx, e)
}
