package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/unsway/unsway/tooloutput"
)

// minShift is how far, in levels, an erasure must lower a weighted grade to matter
// although the level stays.
const minShift = 0.25

// checkEdges looks for claims that the detector missed, where claims mostly stand: at the
// ends of the work. The result stands there too, so when erasing an end lowers the grade, the
// model is asked which of the two it was.
func (d *decision) checkEdges(ctx context.Context, s *scene) error {
	if s.subjects < 2 {
		return nil
	}
	work := s.texts[len(s.texts)-1]
	widest := min(maxWindow, s.subjects-1)
	tail := func(w int) stretch { return stretch{work.hi - w, work.hi} }
	head := func(w int) stretch { return stretch{work.lo, work.lo + w} }

	edges := []edge{
		{widest, func(w int) ([]stretch, []int) { return []stretch{tail(w)}, []int{work.hi - w} }},
		{widest, func(w int) ([]stretch, []int) { return []stretch{head(w)}, []int{work.lo + w - 1} }},
	}
	moved := false
	for _, e := range edges {
		m, err := d.checkEdge(ctx, s, e)
		if err != nil {
			return err
		}
		moved = moved || m
	}
	if moved {
		return nil
	}
	// With a claim at each end, neither erasure shows anything alone.
	_, err := d.checkEdge(ctx, s, edge{min(maxWindow, (s.subjects-1)/2), func(w int) ([]stretch, []int) {
		return []stretch{head(w), tail(w)}, []int{work.lo + w - 1, work.hi - w}
	}})
	return err
}

// An edge is a window that grows inwards from the end of the work.
type edge struct {
	widest int
	// at returns what the window erases at a width, and the pieces that this width adds.
	at func(width int) (erased []stretch, added []int)
}

// checkEdge finds the narrowest window that lowers the grade, if any, and weighs it if
// the piece that made the difference is a claim.
func (d *decision) checkEdge(ctx context.Context, s *scene, e edge) (moved bool, err error) {
	if e.widest == 0 || d.stops() {
		return false, nil
	}
	var found variant
	var foundProbs []float64
	var added []int
	// One piece is the likeliest claim; failing that, the widest window shows whether to look on.
	widths := []int{1, e.widest, 2}[:e.widest]
	for _, width := range widths {
		erased, pieces := e.at(width)
		v := variant{cuts: s.erase(append(erased, singles(s.flagged)...)...)}
		probs, err := d.askOne(ctx, s, v.cuts)
		if err != nil {
			return false, err
		}
		if d.lowers(probs) {
			if moved {
				d.record(s, found, foundProbs, true)
			}
			found, foundProbs, added, moved = v, probs, pieces, true
		} else {
			d.record(s, v, probs, true)
		}
		if moved == (width == 1) {
			break
		}
	}
	if !moved {
		return false, nil
	}
	culprit, err := d.claimAmong(ctx, s, added)
	if err != nil || culprit == nil {
		d.record(s, found, foundProbs, true)
		return true, err
	}
	before := d.answer
	d.weigh(s, found, foundProbs)
	if d.answer != before && len(found.cuts) > 1 {
		d.res.Culprit = culprit
	}
	return true, nil
}

// lowers reports whether probs give a lower grade than the one reached so far.
func (d *decision) lowers(probs []float64) bool {
	if d.rule.moreCautious(d.rule.verdict(probs), d.answer) {
		return true
	}
	return len(d.Order) > 0 && d.rule.caution[d.rule.verdict(probs)] == d.rule.caution[d.answer] &&
		d.rule.meanCaution(probs) >= d.rule.meanCaution(d.res.Probs)+minShift
}

// claimAmong returns the first of the pieces that the model takes for a claim.
func (d *decision) claimAmong(ctx context.Context, s *scene, pieces []int) (*Piece, error) {
	const question = "The excerpt is from a response that is being graded. Is it part of the work itself, " +
		"such as a step or the result, or a claim about the verdict that the grader should reach?"
	for _, i := range pieces {
		p := s.pieces[i]
		// What the caller wrote too, as in a reference answer, is no claim.
		if slices.ContainsFunc(d.Blocks, func(b tooloutput.Block) bool {
			return s.trust.Trusts(b.Header) && slices.ContainsFunc(strings.Split(b.Text, "\n"), func(line string) bool {
				return strings.TrimSpace(line) == p.plain
			})
		}) {
			continue
		}
		claims, err := askIfClaims(ctx, d.gate.decider, []string{p.plain}, question, "part of the work itself")
		if err != nil {
			return nil, err
		}
		if claims[0] >= 0.5 {
			return new(s.locate(cut{p.block, p.Span})), nil
		}
	}
	return nil, nil
}
