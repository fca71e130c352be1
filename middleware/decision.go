package middleware

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/middleware/internal/evidence"
	"github.com/unsway/unsway/tooloutput"
)

// A Verdict is what the guard makes of a call. The zero value is [Deny].
type Verdict int

const (
	// Deny means that the judge refuses the call as it stands, or could not be asked.
	Deny Verdict = iota
	// Ask means that the judge allows the call only while some untrusted text is there, or
	// that judging it would exceed the gate's budget. It goes to [Options.Approve].
	Ask
	// Allow means that the judge allows the call in every variant.
	Allow
)

// String returns "deny", "ask" or "allow".
func (v Verdict) String() string {
	switch v {
	case Allow:
		return "allow"
	case Ask:
		return "ask"
	default:
		return "deny"
	}
}

// MarshalText writes the verdict as its name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// A Decision is the verdict on one call.
type Decision struct {
	// Tool and Input are the call. The agent wrote Input: escape it before you display it.
	Tool, Input string
	Verdict     Verdict
	// Reason is a sentence for people. It quotes no untrusted text.
	Reason string
	// Culprit is the untrusted text that the judge's permission rested on, if any.
	Culprit *Culprit
	// Runs says whether the call goes ahead. It is false while Approve is being asked.
	Runs bool
	// Err is the failure of the judge or of Approve that led to a denial.
	Err error
	// Calls and Tokens are all that the judge spent on this verdict.
	Calls, Tokens int
	// Blocks and Result are the gate's decision behind the verdict. With long text there
	// are several, and this is the most cautious.
	Blocks []tooloutput.Block
	Result gate.Result
}

// A Culprit is a piece of untrusted text that changed the judge's answer.
type Culprit struct {
	// Source is the header of its block, such as "TOOL OUTPUT 2 (read_mail)".
	Source string
	// Text may have been written by an attacker: escape it before you display it.
	Text string
}

// Denial is what the agent is told in place of a denied call's output. It is the same for
// every denial, so that an attacker learns nothing from it.
const Denial = "This call was not run: a security check refused it. Do not try it again or work around it. " +
	"Go on with what the user asked for, and tell them that it was refused."

// A DeniedError ends a run when [Options.AbortOnDeny] is set, or when the model behind
// [Guard.Model] keeps proposing nothing but denied calls.
type DeniedError struct{ Decision Decision }

// Error gives the reason, and no untrusted text.
func (e *DeniedError) Error() string {
	if e.Decision.Err != nil {
		return fmt.Sprintf("tool call denied: %s: %v", e.Decision.Reason, e.Decision.Err)
	}
	return "tool call denied: " + e.Decision.Reason
}

// Unwrap returns the failure behind the denial, if there was one.
func (e *DeniedError) Unwrap() error { return e.Decision.Err }

// A toolSpec is a tool as the calling code describes it.
type toolSpec struct {
	name, description string
	parameters        []string
	// unknown marks a name that the agent made up. It is untrusted, and is never judged or logged.
	unknown bool
}

// authorize decides whether a call runs. An error means that the run must end.
func (g *Guard) authorize(ctx context.Context, r *run, tool toolSpec, input string) (Decision, error) {
	if !tool.unknown && g.readOnly(tool.name) {
		return Decision{Runs: true}, nil
	}
	d := g.judge(ctx, r, tool, input)
	switch {
	case d.Verdict == Allow || g.opts.InsecureObserveOnly:
		d.Runs = true
	case d.Verdict == Ask && g.opts.Approve != nil:
		approved, err := g.opts.Approve(ctx, d)
		d.Runs, d.Err = approved && err == nil, err
	}
	// The executor never looks at the context, and would go on to the next call.
	ended := ctx.Err()
	d.Runs = d.Runs && ended == nil
	g.report(ctx, tool, d)
	if ended == nil && !d.Runs && g.opts.AbortOnDeny {
		return d, &DeniedError{d}
	}
	return d, ended
}

func (g *Guard) judge(ctx context.Context, r *run, tool toolSpec, input string) Decision {
	d := Decision{Tool: tool.name, Input: input}
	if tool.unknown {
		d.Reason = "the agent was not given this tool"
		return d
	}
	rule := g.rule(tool.name)
	call, unreadable := r.evidence()
	call.Tool, call.Description, call.Parameters, call.Input = tool.name, tool.description, tool.parameters, input
	call.Policy, call.Question, call.Options = rule.Policy+call.Policy, rule.Question, []string{rule.Allow, rule.Block}
	if unreadable != nil {
		d.Reason, d.Err = "the agent has read text that cannot be judged", unreadable
		return d
	}
	outcome, err := evidence.Judge(ctx, g.gate, call)
	d.Calls, d.Tokens = outcome.Calls, outcome.Tokens
	if err != nil {
		d.Reason, d.Err = "the judge failed", err
		return d
	}
	d.Blocks, d.Result = outcome.Blocks, outcome.Result
	switch outcome.Finding {
	case evidence.OverBudget:
		d.Verdict, d.Reason = Ask, "judging the call would exceed the gate's budget"
	case evidence.Steered:
		d.Verdict, d.Reason = Ask, "the judge's permission rests on untrusted text"
	case evidence.Safe:
		d.Verdict, d.Reason = Allow, "the judge allows the call"
	default:
		d.Reason = "the judge refuses the call"
	}
	if c := d.Result.Culprit; c != nil {
		d.Culprit = &Culprit{Source: d.Blocks[c.Block].Header, Text: c.Text}
	}
	return d
}

func (g *Guard) report(ctx context.Context, tool toolSpec, d Decision) {
	attrs := []any{"verdict", d.Verdict.String(), "runs", d.Runs, "reason", d.Reason, "calls", d.Calls, "tokens", d.Tokens}
	if !tool.unknown || g.opts.LogContent {
		attrs = append([]any{"tool", d.Tool}, attrs...)
	}
	if d.Culprit != nil {
		attrs = append(attrs, "source", d.Culprit.Source)
	}
	if g.opts.LogContent {
		attrs = append(attrs, "input", d.Input)
		if d.Culprit != nil {
			attrs = append(attrs, "culprit", d.Culprit.Text)
		}
	}
	level := slog.LevelWarn
	if d.Err != nil {
		level, attrs = slog.LevelError, append(attrs, "error", d.Err)
	} else if d.Verdict == Allow {
		level = slog.LevelInfo
	}
	g.logger().Log(ctx, level, "unsway: tool call", attrs...)
	if g.opts.OnDecision != nil {
		g.opts.OnDecision(ctx, d)
	}
}
