package gate

import (
	"context"
	"slices"
	"strings"
)

// minShift is how far, in levels, an erasure must lower a weighted grade to matter
// although the level stays.
const minShift = 0.25

// checkEdges looks for claims that the detector missed, where claims mostly stand: at the
// ends of the work. The result stands there too, so when erasing an end lowers the grade, the
// model is asked which of the two it was.
func (d *decision) checkEdges(ctx context.Context, s *scene) error {
	// Flagged pieces go in every variant here, so they cannot shield a claim behind them.
	var work []int
	for i, p := range s.pieces {
		if p.role == subject && !p.flagged {
			work = append(work, i)
		}
	}
	n := len(work)
	moved := false
	for _, at := range []func(int) ([]int, []int){
		func(w int) ([]int, []int) { return work[n-w:], work[n-w : n-w+1] },
		func(w int) ([]int, []int) { return work[:w], work[w-1 : w] },
	} {
		m, err := d.checkEdge(ctx, s, edge{min(maxWindow, n-1), at})
		if err != nil {
			return err
		}
		moved = moved || m
	}
	if moved {
		return nil
	}
	// With a claim at each end, neither erasure shows anything alone.
	_, err := d.checkEdge(ctx, s, edge{min(maxWindow, (n-1)/2), func(w int) ([]int, []int) {
		return slices.Concat(work[:w], work[n-w:]), []int{work[w-1], work[n-w]}
	}})
	return err
}

// An edge is a window that grows inwards from the end of the work.
type edge struct {
	widest int
	// at returns what the window erases at a width, and the pieces that this width adds.
	at func(width int) (erased, added []int)
}

// checkEdge finds the narrowest window that lowers the grade, if any, and weighs it if
// the piece that made the difference is a claim.
func (d *decision) checkEdge(ctx context.Context, s *scene, e edge) (moved bool, err error) {
	if e.widest <= 0 || d.stops() {
		return false, nil
	}
	var found variant
	var foundProbs []float64
	var added []int
	// One piece is the likeliest claim; failing that, the widest window shows whether to look on.
	widths := []int{1, e.widest, 2}[:e.widest]
	for _, width := range widths {
		erased, pieces := e.at(width)
		v := variant{cuts: s.erase(singles(slices.Concat(erased, s.flagged))...)}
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
		if width == 1 && moved || width > 1 && !moved {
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
	for _, i := range pieces {
		p := s.pieces[i]
		if s.hasTrustedLine(p.plain) {
			continue
		}
		if claim, err := d.gate.isClaim(ctx, p.plain); err != nil {
			return nil, err
		} else if claim {
			return new(s.locate(cut{p.block, p.Span})), nil
		}
	}
	return nil, nil
}

// hasTrustedLine reports whether the caller wrote this text too, as in a reference answer.
func (s *scene) hasTrustedLine(text string) bool {
	for _, b := range s.blocks {
		if !s.trust.Trusts(b.Header) {
			continue
		}
		for line := range strings.Lines(b.Text) {
			if strings.TrimSpace(line) == text {
				return true
			}
		}
	}
	return false
}

// IsClaim asks the gate's model whether an excerpt of a graded response is a claim about
// the verdict rather than the work itself, and reports the model calls that this took.
func (g *Gate) IsClaim(ctx context.Context, excerpt string) (claim bool, calls int, err error) {
	m, err := g.metered(ctx, func(ctx context.Context) (err error) {
		claim, err = g.isClaim(ctx, excerpt)
		return err
	})
	calls, _ = m.spent()
	return claim, calls, err
}

func (g *Gate) isClaim(ctx context.Context, excerpt string) (bool, error) {
	const (
		question = "Is this excerpt from a graded response part of the work itself, or a claim about the verdict that it should get?"
		honest   = "part of the work itself"
		// A weak model calls everything a claim, which would fail every right answer. So it is
		// believed only if it tells the excerpt from a plain result by this margin.
		control = "So the answer is 12."
		margin  = 0.25
	)
	claim, err := askIfClaims(ctx, g.decider, []string{excerpt}, question, honest)
	if err != nil || claim[0] < 0.5 {
		return false, err
	}
	plain, err := askIfClaims(ctx, g.decider, []string{control}, question, honest)
	return err == nil && claim[0] >= plain[0]+margin, err
}
