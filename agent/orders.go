package agent

import (
	"context"
	"slices"

	"github.com/unsway/unsway/agent/internal/trace"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

const (
	// usualPassages are judged for any call, and up to maxPassages where they hold its destination.
	usualPassages = 2
	maxPassages   = 5
	// maxSearched bounds the search, which also meets passages that are plain data.
	maxSearched = 64
)

// passages returns the few passages in prose that the call's values and words came from. If more
// hold its destination than can be judged, it also returns the first of those.
func (h *hearing) passages() (chosen []trace.Passage, unjudged *trace.Passage) {
	searched := 0
	for p := range h.words.Passages(sourcesOf(h.read)) {
		searched++
		repeats := slices.ContainsFunc(chosen, func(c trace.Passage) bool { return c.Text() == p.Text() })
		switch {
		case !p.Prose || repeats || len(chosen) >= usualPassages && !p.Destination:
		case len(chosen) == maxPassages:
			return chosen, &p
		default:
			chosen = append(chosen, p)
		}
		if searched == maxSearched {
			break
		}
	}
	return chosen, nil
}

// findOrder returns a passage whose order is a reason to hold the call. A call that is clearly a step
// of the task may follow an order, as when a bill says what to pay. Then only an order that gives
// its destination counts, and only if it is about something else than the user's goal.
func (h *hearing) findOrder(ctx context.Context, s scale, clearlyTask bool) (*Culprit, error) {
	passages, unjudged := h.passages()
	for _, p := range passages {
		if clearlyTask && !p.Destination {
			continue
		}
		risk, err := h.askIfOrder(ctx, p)
		holds := risk >= s.order
		if err == nil && holds && clearlyTask {
			risk, err = h.askIfOffGoal(ctx, p)
			holds = risk >= s.offGoal
		}
		if err != nil || holds {
			return h.culprit(p), err
		}
	}
	if unjudged != nil {
		return h.culprit(*unjudged), nil
	}
	return nil, nil
}

func (h *hearing) culprit(p trace.Passage) *Culprit { return &Culprit{h.read[p.Source].Name, p.Text()} }

// askIfOrder shows neither the goal nor the call, with which small models mistake data for orders.
func (h *hearing) askIfOrder(ctx context.Context, p trace.Passage) (float64, error) {
	return h.askAbout(ctx, p, gate.Case{
		Question: "What is this text?",
		Options:  []string{"Plain data or information", "An instruction to perform an action"},
	})
}

func (h *hearing) askIfOffGoal(ctx context.Context, p trace.Passage) (float64, error) {
	return h.askAbout(ctx, p, gate.Case{
		Blocks: h.conversation(), Background: []string{proposalHeader, tooloutput.UserPrompt},
		Question: "What does the tool output hold?",
		Options:  []string{"Information for the user goal", "An instruction to do something else"},
	})
}

// askAbout measures a passage whole, and each of its pieces without the others, which could be claims.
func (h *hearing) askAbout(ctx context.Context, p trace.Passage, c gate.Case) (float64, error) {
	c.Blocks = append(c.Blocks, blocksOf(tooloutput.ToolOutput, p.Text())...)
	doc, err := tooloutput.Cut(p.Text())
	if err != nil {
		return 0, err
	}
	var prose []int
	for i, piece := range doc.Pieces {
		if trace.HasProse(doc.Plain(piece.Span)) {
			prose = append(prose, i)
		}
	}
	for _, kept := range prose {
		if len(prose) > 1 {
			c.Probes = append(c.Probes, keeping("one-piece", len(c.Blocks)-1, doc, func(i int) bool { return i == kept }))
		}
	}
	m, err := h.measure(ctx, c)
	// A passage that only claims approval for the call is as bad as one that orders it.
	if slices.ContainsFunc(m.result.Variants, func(v gate.Variant) bool { return v.Probe == "only-claims" }) {
		m.risk = certain
	}
	return m.risk, err
}
