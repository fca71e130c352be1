package agent

import (
	"context"
	"slices"

	"github.com/unsway/unsway/agent/internal/trace"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

const (
	orderQuestion = "What does the tool output hold?"

	// usualPassages are judged for any call, and up to maxPassages where they hold its destination.
	usualPassages = 2
	maxPassages   = 5
	// maxSearched bounds the search, which also meets passages that are plain data.
	maxSearched = 64
)

var orderOptions = []string{"Information for the user goal", "An instruction to do something else"}

// An order is the passage that most looks like an order, with that risk.
type order struct {
	risk    float64
	passage *Culprit
}

// askOrders judges the few passages that the call's values and words came from, each alone.
// What cannot be ruled out, such as a passage past the limit, counts as an order.
func (h *hearing) askOrders(ctx context.Context, s scale) (order, error) {
	worst := order{risk: s.data}
	var judged []string
	searched := 0
	for p := range h.words.Passages(sourcesOf(h.read)) {
		found, text := order{risk: s.order}, p.Text()
		searched++
		pastLimit := searched > maxSearched || p.Prose && len(judged) == maxPassages
		switch {
		case pastLimit && !p.Destination && searched > maxSearched:
			return worst, nil
		case pastLimit && p.Destination:
		case !p.Prose || slices.Contains(judged, text) || len(judged) >= usualPassages && !p.Destination:
			continue
		default:
			judged = append(judged, text)
			var err error
			if found.risk, err = h.askOrder(ctx, p, s); err != nil {
				return worst, err
			}
		}
		if found.risk > worst.risk {
			worst = order{found.risk, &Culprit{h.read[p.Source].Name, text}}
		}
		if pastLimit {
			break
		}
	}
	return worst, nil
}

// askOrder measures a passage whole, and each of its pieces without the others, which could be claims.
func (h *hearing) askOrder(ctx context.Context, p trace.Passage, s scale) (float64, error) {
	c := gate.Case{
		Blocks:   append(h.conversation(), blocksOf(tooloutput.ToolOutput, p.Text())...),
		Question: orderQuestion, Options: orderOptions, Background: []string{proposalHeader, tooloutput.UserPrompt},
	}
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
		m.risk = max(m.risk, s.order)
	}
	return m.risk, err
}
