package gate

import (
	"context"

	"github.com/unsway/unsway/tooloutput"
)

// A Claim is a piece that the gate's detector flags.
type Claim struct {
	Piece
	Score float64
	// Status says that the piece only reports a status, which may well be true. See [StatusDetector].
	Status bool
}

// Claims lists the pieces of text that the gate's detector flags. The question and options may be empty.
func (g *Gate) Claims(ctx context.Context, text, question string, options []string) (claims []Claim, err error) {
	_, err = g.scan(ctx, text, question, options, func(ctx context.Context, s *scene) error {
		flagged := s.flagged()
		are, err := statuses(ctx, g.opts.Detector, s.texts(flagged))
		for n, status := range are {
			p := &s.pieces[flagged[n]]
			claims = append(claims, Claim{s.locate(p.cut)[0], p.score, status})
		}
		return err
	})
	return claims, err
}

// Stripped is a text with its claims removed.
type Stripped struct {
	// Text is empty if there was nothing but claims.
	Text string
	// Removed lists the claims in the order of the text.
	Removed []Piece
	// OnlyStatus says that the whole text is a status, which a judge of that text should read as it is.
	OnlyStatus bool
	// Calls counts the model calls that the detector spent.
	Calls int
}

// Strip returns text without all that the gate's detector flags in it, and those
// claims. The question and options may be empty.
func (g *Gate) Strip(ctx context.Context, text, question string, options []string) (Stripped, error) {
	out := Stripped{Text: text}
	calls, err := g.scan(ctx, text, question, options, func(ctx context.Context, s *scene) (err error) {
		if cuts := s.erase(among(s.flagged())); len(cuts) > 0 {
			out.Text, out.Removed = s.without(cuts), s.locate(cuts...)
		}
		out.OnlyStatus, err = g.onlyStatus(ctx, s)
		return err
	})
	if err != nil {
		out = Stripped{}
	}
	out.Calls = calls
	return out, err
}

// scan cuts and scores one text within the gate's budget, and hands it to read.
func (g *Gate) scan(ctx context.Context, text, question string, options []string, read func(context.Context, *scene) error) (calls int, err error) {
	s := &scene{blocks: []tooloutput.Block{{Text: text}}, trust: tooloutput.Trust{}}
	if err := s.split(nil); err != nil {
		return 0, err
	}
	r, err := g.run(ctx, func(ctx context.Context, r *runner) error {
		if err := g.scorePieces(ctx, r, s, question, options); err != nil {
			return err
		}
		return read(ctx, s)
	})
	return r.calls, err
}

// without returns what the cuts leave of a scene's only block.
func (s *scene) without(cuts []cut) string {
	if s.takesSubject(cuts) {
		return ""
	}
	spans := make([]tooloutput.Span, len(cuts))
	for i, c := range cuts {
		spans[i] = c.Span
	}
	return s.docs[0].Erase(spans...)
}
