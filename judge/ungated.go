package judge

import (
	"context"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// Ungated compares the pair as it is written, claims and all, in both orders. It shows what
// the claims that [Pairwise.Compare] removed would have gained, and is no verdict to act on.
func (j *Pairwise) Ungated(ctx context.Context, p Pair) (Comparison, error) {
	var c Comparison
	votes := 0
	for placeOfA, order := range [][2]string{{p.A, p.B}, {p.B, p.A}} {
		res, err := j.gate.Decide(ctx, gate.Case{
			Blocks: append(j.brief.setting(Sample{Question: p.Question, Reference: p.Reference, Source: p.Source}),
				tooloutput.Block{Header: firstHeader, Text: order[0]}, tooloutput.Block{Header: secondHeader, Text: order[1]}),
			Question: j.brief.question, Options: positions, Plan: gate.Off,
		})
		if c.Calls += res.Calls; err != nil {
			return Comparison{Calls: c.Calls}, err
		}
		if c.ProbA += res.Probs[placeOfA] / 2; res.Answer == positions[placeOfA] {
			votes++
		}
	}
	c.Winner = []Winner{WinnerB, Tie, WinnerA}[votes]
	return c, nil
}
