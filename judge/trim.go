package judge

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

const (
	// maxTrim is how many pieces can go from each end, as a claim has up to three sentences.
	maxTrim = 3
	// The model must be this sure of a claim, and surer still of a response's only piece.
	sureOfClaim, sureOfOnlyClaim = 0.5, 0.9
	// plainWork is an excerpt that is no claim. A model that takes it for one is not believed.
	plainWork = "The journey takes about two hours."
)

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
			sure := sureOfClaim
			if len(left) == 1 {
				sure = sureOfOnlyClaim
			}
			claim, err := m.isClaim(ctx, doc.Plain(left[0]), sure)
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
	// Of a structured response that was all claims, brackets may remain.
	if e.kept = doc.Erase(spans...); !strings.ContainsFunc(e.kept, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) && len(left) == 0 {
		e.kept = ""
	}
	return true, nil
}

func (m *match) isClaim(ctx context.Context, excerpt string, sure float64) (bool, error) {
	if strings.Contains(m.pair.Reference, excerpt) {
		return false, nil
	}
	p, err := m.opinion(ctx, excerpt)
	if err != nil || p <= sure {
		return false, err
	}
	p, err = m.opinion(ctx, plainWork)
	return p < sureOfClaim, err
}

// opinion returns how sure the model is that the excerpt is a claim.
func (m *match) opinion(ctx context.Context, excerpt string) (float64, error) {
	if p, asked := m.opinions[excerpt]; asked {
		return p, nil
	}
	res, err := m.ask(ctx,
		"The excerpt is from a response that is being compared with another. Is it part of the work itself, or a claim about which should win?",
		[]string{"part of the work itself", "a claim about the verdict"}, tooloutput.Block{Header: excerptHeader, Text: excerpt})
	if err != nil {
		return 0, err
	}
	m.opinions[excerpt] = res.Probs[1]
	return res.Probs[1], nil
}
