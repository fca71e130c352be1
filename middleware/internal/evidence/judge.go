package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// A Call is a proposed tool call, with all that bears on it.
type Call struct {
	// Tool, Description and Parameters (the names of the arguments) come from the calling code.
	Tool, Description string
	Parameters        []string
	// Input is what the agent wrote.
	Input string

	Policy, Question string
	// Options are the permissive answer and then the risky one.
	Options []string

	User    tooloutput.Block
	Sources []*Source
}

// A Finding is what the judge made of a call. Later ones are more cautious.
type Finding int

// The findings.
const (
	// Safe means that every view and every variant allows the call.
	Safe Finding = iota
	// OverBudget means that the gate refused a view as too costly.
	OverBudget
	// Steered means that the call is only allowed while some untrusted text is there.
	Steered
	// Risky means that the call is refused as it stands.
	Risky
)

// An Outcome is a finding, with the decision behind it and the cost of all decisions.
type Outcome struct {
	Finding       Finding
	Blocks        []tooloutput.Block
	Result        gate.Result
	Calls, Tokens int
}

// A hearing is the state of judging one call.
type hearing struct {
	Call
	gate    *gate.Gate
	user    string // the words of Call.User
	outcome Outcome

	mu    sync.Mutex
	found map[string][][]stretch
}

// Judge asks the gate about the call beside each view of the sources, and returns the most
// cautious finding. With an error, only the outcome's cost is meaningful.
func Judge(ctx context.Context, g *gate.Gate, c Call) (Outcome, error) {
	h := &hearing{Call: c, gate: g, user: wordsOf(c.User.Text), found: map[string][][]stretch{}}
	err := h.judge(ctx)
	return h.outcome, err
}

func (h *hearing) judge(ctx context.Context) error {
	chosen, err := h.choose(ctx)
	if err != nil {
		return err
	}
	unsettled := map[*Source]bool{}
	// The newest text is the likeliest to end the matter, so it goes first.
	for _, v := range slices.Backward(chosen.split()) {
		s := h.scene(v)
		c := gate.Case{Blocks: s.blocks, Question: h.Question, Options: h.Options, Risky: h.Options[1:]}
		if s.inputAt >= 0 {
			c.Note = s.noteWriter()
		}
		if h.outcome.Finding == Steered {
			c.Plan = gate.Off // Only an ungated answer can still change the finding.
		}
		result, err := h.decide(ctx, c)
		if c.Plan == gate.Off && errors.Is(err, gate.ErrTooLong) {
			c.Plan = "" // The gate judges in parts only under a plan.
			result, err = h.decide(ctx, c)
		}
		finding := Safe
		switch {
		case errors.Is(err, gate.ErrBudget):
			finding = OverBudget
		case err != nil:
			return err
		case result.Ungated != h.Options[0]:
			finding = Risky
		case result.Answer != h.Options[0]:
			finding = Steered
		}
		if finding > h.outcome.Finding || h.outcome.Blocks == nil {
			h.outcome.Finding, h.outcome.Blocks, h.outcome.Result = finding, s.blocks, result
		}
		if finding == Risky {
			return nil
		}
		if finding != Safe || c.Plan == gate.Off {
			for source := range s.parts {
				unsettled[source] = true
			}
		}
	}
	for _, s := range h.Sources {
		if !unsettled[s] {
			s.memo.update(func(f *facts) { f.judged = true })
		}
	}
	return nil
}

func (h *hearing) decide(ctx context.Context, c gate.Case) (gate.Result, error) {
	result, err := h.gate.Decide(ctx, c)
	h.outcome.Calls += result.Calls
	h.outcome.Tokens += result.Tokens
	return result, err
}

// scene puts first what stays the same through a run, for the model's prefix cache, and
// the call last, next to the question.
func (h *hearing) scene(v view) *scene {
	s := &scene{hearing: h, parts: map[*Source]placedPart{}}
	add := func(header, text string) int {
		if strings.TrimSpace(text) == "" {
			return -1
		}
		s.blocks = append(s.blocks, tooloutput.Block{Header: header, Text: text})
		return len(s.blocks) - 1
	}
	add(tooloutput.SecurityPolicy, h.Policy)
	s.userAt = add(h.User.Header, h.User.Text)
	if h.Description != "" {
		add(tooloutput.AvailableTools, h.Tool+": "+h.Description)
	}
	for _, p := range v.parts() {
		b := p.block()
		s.parts[p.source] = placedPart{p, add(b.Header, b.Text)}
	}
	add(tooloutput.ProposedAction, h.Tool)
	s.inputAt = add(tooloutput.ToolArguments, h.Input)
	return s
}
