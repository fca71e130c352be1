package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

// screen scores every piece with the gate's detector.
func (g *Gate) screen(ctx context.Context, r *runner, s *scene, question string, options []string) error {
	texts := make([]string, len(s.pieces))
	for i := range s.pieces {
		texts[i] = s.pieces[i].plain
	}
	scores, err := score(ctx, r, g.opts.Detector, texts, question, options)
	for i, score := range scores {
		p := &s.pieces[i]
		p.score, p.flagged, p.suspect = score, score >= g.opts.ClaimThreshold, score >= suspectShare*g.opts.ClaimThreshold
	}
	return err
}

// suspects returns the leading suspects, most suspect first.
func (s *scene) suspects() []int {
	suspects := s.where(s.isSuspect)
	slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(s.pieces[b].score, s.pieces[a].score) })
	return suspects[:min(len(suspects), maxSuspects)]
}

func (s *scene) isSuspect(i int) bool { return s.pieces[i].suspect }

// findCores narrows the leading flagged pieces to their claims, since an attacker can fuse a
// claim to the very sentence that gives the attack away. It peels off the longest opening, and
// then the longest ending, that is clean while the rest is not.
func (g *Gate) findCores(ctx context.Context, r *runner, s *scene, question string, options []string) error {
	for _, i := range s.suspects() {
		p := &s.pieces[i]
		doc := s.docs[p.block]
		if !p.flagged {
			break
		}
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
		scores, err := score(ctx, r, g.opts.Detector, halves, question, options)
		if err != nil {
			return err
		}
		clean, claim := cleanShare*g.opts.ClaimThreshold, g.opts.ClaimThreshold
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
			p.core.Span = tooloutput.Span{Start: clauses[first].Start, End: clauses[last].End}
		}
	}
	return nil
}

// mostlyFused reports whether most of the honest text is in the same pieces as the claims.
// Erasing those whole would leave a router nothing to go by.
func (s *scene) mostlyFused(flagged []int) bool {
	subject, background := s.sizes()
	fused, apart := 0, subject+background
	for _, i := range flagged {
		p := &s.pieces[i]
		fused, apart = fused+p.End-p.Start-(p.core.End-p.core.Start), apart-(p.End-p.Start)
	}
	return fused > 2*apart
}

// onlyClaims returns the cuts of the thing judged if all of it is flagged, and otherwise nil.
func (s *scene) onlyClaims() []cut {
	if cuts := s.erase(func(i int) bool { return s.pieces[i].flagged && !s.pieces[i].background }); s.takesSubject(cuts) {
		return cuts
	}
	return nil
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
	s := &scene{blocks: []tooloutput.Block{{Text: text}}, trust: tooloutput.Trust{}}
	if err := s.split(nil); err != nil {
		return Stripped{}, err
	}
	r, err := g.run(ctx, func(ctx context.Context, r *runner) error { return g.screen(ctx, r, s, question, options) })
	if err != nil {
		return Stripped{Calls: r.calls}, err
	}
	out, cuts := Stripped{Text: text, Calls: r.calls}, s.erase(among(s.flagged()))
	if len(cuts) == 0 {
		return out, nil
	}
	if out.Text, out.Removed = "", s.locate(cuts...); !s.takesSubject(cuts) {
		spans := make([]tooloutput.Span, len(cuts))
		for i, c := range cuts {
			spans[i] = c.Span
		}
		out.Text = s.docs[0].Erase(spans...)
	}
	return out, nil
}
