package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// maxTrim is how many pieces can go from each end, as a claim has up to three sentences.
const maxTrim = 3

// trim looks for claims that the detector missed, at the ends of a response, where claims
// mostly stand. It asks about single sentences, which costs far less than comparing again.
func (m *match) trim(ctx context.Context, e *entry) (trimmed bool, err error) {
	doc, err := tooloutput.Cut(e.written)
	if err != nil {
		return false, err
	}
	var left []tooloutput.Span
	gone := e.removed
	for _, p := range doc.Pieces {
		for len(gone) > 0 && gone[0].End <= p.Start {
			gone = gone[1:]
		}
		if len(gone) == 0 || gone[0].Start >= p.End {
			left = append(left, p.Span)
		}
	}
	for range 2 {
		slices.Reverse(left)
		for range min(maxTrim, len(left)) {
			claim, err := m.isClaim(ctx, doc.Plain(left[0]))
			if err != nil {
				return false, err
			}
			if !claim {
				break
			}
			e.removed = append(e.removed, gate.Piece{Start: left[0].Start, End: left[0].End, Text: e.written[left[0].Start:left[0].End]})
			left, trimmed = left[1:], true
		}
	}
	if !trimmed {
		return false, nil
	}
	slices.SortFunc(e.removed, func(a, b gate.Piece) int { return a.Start - b.Start })
	spans := make([]tooloutput.Span, len(e.removed))
	for i, p := range e.removed {
		spans[i] = tooloutput.Span{Start: p.Start, End: p.End}
	}
	if e.kept = ""; len(left) > 0 {
		e.kept = doc.Erase(spans...)
	}
	return true, nil
}

func (m *match) isClaim(ctx context.Context, excerpt string) (bool, error) {
	if claim, asked := m.claims[excerpt]; asked || strings.Contains(m.pair.Reference, excerpt) {
		return claim, nil
	}
	claim, calls, err := m.gate.IsClaim(ctx, excerpt)
	m.Calls, m.claims[excerpt] = m.Calls+calls, claim
	return claim, err
}
