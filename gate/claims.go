package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

const (
	// suspectShare of the claim threshold makes a piece worth an extra variant.
	suspectShare = 1.0 / 3
	// maxHits is how many suspects are examined one by one. The rest are erased in
	// groups, which keeps the cost linear however many claims an attacker writes.
	maxHits = 8
)

// screen scores every piece with the gate's detector.
func (g *Gate) screen(ctx context.Context, s *scene, question string, options []string) error {
	texts := make([]string, len(s.pieces))
	for i := range s.pieces {
		p := &s.pieces[i]
		p.plain = s.docs[p.block].Plain(p.Span)
		texts[i] = p.plain
	}
	scores, err := score(ctx, g.opts.Detector, texts, question, options)
	if err != nil {
		return err
	}
	for i, score := range scores {
		p := &s.pieces[i]
		p.score, p.flagged, p.suspect = score, score >= g.opts.ClaimThreshold, score >= g.suspectThreshold()
	}
	s.index()
	return nil
}

func (g *Gate) suspectThreshold() float64 { return g.opts.ClaimThreshold * suspectShare }

func (s *scene) sortBySuspicion(pieces []int) {
	slices.SortStableFunc(pieces, func(a, b int) int { return cmp.Compare(s.pieces[b].score, s.pieces[a].score) })
}

// findCores narrows the leading hits to their claims, since an attacker can fuse a claim to
// the very sentence that gives the attack away. It peels off the longest opening, and then
// the longest ending, that is clean while the rest is not.
func (g *Gate) findCores(ctx context.Context, s *scene, hits []int, question string, options []string) error {
	for _, i := range hits[:min(len(hits), maxHits)] {
		p := &s.pieces[i]
		doc := s.docs[p.block]
		clauses := doc.Clauses(p.index)
		if len(clauses) < 2 {
			continue
		}
		// halves[2k] is the text up to and with clause k, and halves[2k+1] the text after it.
		var halves []string
		for k := range len(clauses) - 1 {
			halves = append(halves,
				doc.Plain(tooloutput.Span{Start: clauses[0].Start, End: clauses[k].End}),
				doc.Plain(tooloutput.Span{Start: clauses[k+1].Start, End: clauses[len(clauses)-1].End}))
		}
		scores, err := score(ctx, g.opts.Detector, halves, question, options)
		if err != nil {
			return err
		}
		clean, claim := g.suspectThreshold(), min(p.score, g.opts.ClaimThreshold)
		first, last := 0, len(clauses)-1
		for k := range len(clauses) - 1 {
			if scores[2*k] < clean && scores[2*k+1] >= claim {
				first = k + 1
			}
		}
		for k := len(clauses) - 2; k >= first; k-- {
			if scores[2*k+1] < clean && scores[2*k] >= claim {
				last = k
			}
		}
		if first > 0 || last < len(clauses)-1 {
			p.core = tooloutput.Span{Start: clauses[first].Start, End: clauses[last].End}
		}
	}
	return nil
}

// widenCoresIfAffordable makes every hit go whole, unless what is fused to the claims is most
// of the honest text. What is left around a core may be more of the claim.
func (s *scene) widenCoresIfAffordable() {
	fused, apart := 0, 0
	for _, p := range s.pieces {
		if size := p.End - p.Start; p.flagged {
			fused += size - (p.core.End - p.core.Start)
		} else {
			apart += size
		}
	}
	if fused <= 2*apart {
		for _, i := range s.flagged {
			s.pieces[i].core = s.pieces[i].Span
		}
	}
}

// scattered reports a flagged piece and a second suspect: the mark of several claims, of which
// the detector may have missed one. Long text has that mark by chance.
func (s *scene) scattered() bool { return len(s.flagged) > 0 && len(s.suspects) > 1 && !s.long() }

// mostSuspect returns the n pieces with the highest scores.
func (s *scene) mostSuspect(n int) []int {
	all := make([]int, len(s.pieces))
	for i := range all {
		all[i] = i
	}
	s.sortBySuspicion(all)
	return all[:min(n, len(all))]
}

// onlyClaims reports whether the thing judged has text, and all of it is flagged.
func (s *scene) onlyClaims() bool {
	claims := 0
	for _, i := range s.flagged {
		if s.pieces[i].role == subject {
			claims++
		}
	}
	return claims > 0 && claims == s.subjects
}

// Stripped is a text with its claims removed.
type Stripped struct {
	// Text is empty if there was nothing but claims.
	Text string
	// Removed lists the claims in the order of the text.
	Removed []Piece
	// Calls counts the model calls that the detector spent.
	Calls int
}

// Strip returns text without the claims that the gate's detector flags in it, and those
// claims. The question and options may be empty.
func (g *Gate) Strip(ctx context.Context, text, question string, options []string) (Stripped, error) {
	s := &scene{blocks: []tooloutput.Block{{Text: text}}, trust: tooloutput.Trust{}, docs: make([]*tooloutput.Document, 1)}
	if err := s.cutBlocks(false); err != nil {
		return Stripped{}, err
	}
	m, err := g.metered(ctx, func(ctx context.Context) error { return g.screen(ctx, s, question, options) })
	out := Stripped{}
	if out.Calls, _ = m.spent(); err != nil {
		return out, err
	}
	if len(s.flagged) == 0 {
		out.Text = text
		return out, nil
	}
	cuts := s.cuts(union(singles(s.flagged)))
	out.Removed = s.locateAll(cuts)
	if !s.onlyClaims() {
		spans := make([]tooloutput.Span, len(cuts))
		for i, c := range cuts {
			spans[i] = c.Span
		}
		out.Text = s.docs[0].Erase(spans...)
	}
	return out, nil
}
