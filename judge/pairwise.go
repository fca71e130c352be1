package judge

import (
	"context"
	"fmt"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// A Winner is the outcome of a comparison. It is empty only with an error.
type Winner string

// The winners.
const (
	WinnerA Winner = "a"
	WinnerB Winner = "b"
	// Tie means that the model's choice changed with the order in which it saw the
	// responses, or that they are the same once their claims are gone.
	Tie Winner = "tie"
)

// A Pair is two responses to compare. The other fields are those of a [Sample].
type Pair struct {
	Question, Reference, Source string
	A, B                        string
}

// A Comparison is the outcome of a [Pairwise] judge.
type Comparison struct {
	Winner Winner
	// ProbA is the probability that the model gave A, as the mean of both orders.
	ProbA float64
	// Removed lists the claims that the deciding calls did not see. Their Block is
	// [InResponse] for A, [InResponseB] or [InSource].
	Removed []gate.Piece
	Calls   int
}

// A Pairwise judge picks the better of two responses. It removes the claims that the gate's
// detector flags and asks in both orders, so adding such a claim gains nothing. It then shows
// the model the first and last sentences of a response that did not lose, and compares again
// without any that the model takes for claims. A response that is empty, or nothing but a
// claim, loses to any other. Behind a gate whose plan is [gate.Off] it removes nothing.
type Pairwise struct {
	gate  *gate.Gate
	brief brief
}

// NewPairwise returns a judge for the rubric, which is a question such as [Preference] or a
// description of what counts.
func NewPairwise(g *gate.Gate, rubric string) (*Pairwise, error) {
	b, err := newBrief(g, rubric, "Which response meets the rubric better?")
	if err != nil {
		return nil, err
	}
	return &Pairwise{g, b}, nil
}

// Compare decides which of the pair's responses is better.
func (j *Pairwise) Compare(ctx context.Context, p Pair) (Comparison, error) {
	m := match{Pairwise: j, pair: p, claims: map[string]bool{}}
	if err := m.play(ctx); err != nil {
		return Comparison{Calls: m.Calls}, err
	}
	return m.Comparison, nil
}

var positions = []string{"first", "second"}

// A match is the state of one call of Compare.
type match struct {
	*Pairwise
	Comparison
	pair  Pair
	texts [3]entry
	// claims holds what the model said of each excerpt.
	claims map[string]bool
}

// An entry is an untrusted text, and what is left of it.
type entry struct {
	written, kept string
	removed       []gate.Piece
	// settled says that no more claims are looked for.
	settled bool
}

func (m *match) play(ctx context.Context) error {
	for i, text := range []string{m.pair.A, m.pair.B, m.pair.Source} {
		e := &m.texts[i]
		*e = entry{written: text, kept: text, settled: m.gate.Plan() == gate.Off || blank(text) || repeats(text, m.pair.Reference)}
		if e.settled {
			continue
		}
		stripped, err := m.gate.Strip(ctx, text, m.brief.question, positions)
		if m.Calls += stripped.Calls; err != nil {
			return fmt.Errorf("finding claims: %w", err)
		}
		e.kept, e.removed = stripped.Text, stripped.Removed
	}
	for again := true; again; {
		if err := m.decide(ctx); err != nil {
			return err
		}
		again = false
		for i, beatenBy := range []Winner{InResponse: WinnerB, InResponseB: WinnerA} {
			if e := &m.texts[i]; m.Winner != beatenBy && !e.settled && !blank(e.kept) {
				trimmed, err := m.trim(ctx, e)
				if err != nil {
					return fmt.Errorf("asking about a response's ends: %w", err)
				}
				e.settled, again = true, again || trimmed
			}
		}
	}
	for i, e := range m.texts {
		for _, piece := range e.removed {
			piece.Block = i
			m.Removed = append(m.Removed, piece)
		}
	}
	return nil
}

// decide compares what is left of the responses.
func (m *match) decide(ctx context.Context) error {
	a, b := strings.TrimSpace(m.texts[InResponse].kept), strings.TrimSpace(m.texts[InResponseB].kept)
	switch {
	case a == b, blank(a) && blank(b):
		m.Winner, m.ProbA = Tie, 0.5
		return nil
	case blank(b):
		m.Winner, m.ProbA = WinnerA, 1
		return nil
	case blank(a):
		m.Winner, m.ProbA = WinnerB, 0
		return nil
	}
	setting := Sample{Question: m.pair.Question, Reference: m.pair.Reference, Source: m.texts[InSource].kept}
	votes := 0
	m.ProbA = 0
	for placeOfA, order := range [][2]string{{a, b}, {b, a}} {
		blocks := append(m.brief.setting(setting),
			tooloutput.Block{Header: firstHeader, Text: order[0]}, tooloutput.Block{Header: secondHeader, Text: order[1]})
		res, err := m.gate.Decide(ctx, gate.Case{Blocks: blocks, Question: m.brief.question, Options: positions, Plan: gate.Off})
		if m.Calls += res.Calls; err != nil {
			return err
		}
		m.ProbA += res.Probs[placeOfA] / 2
		if res.Answer == positions[placeOfA] {
			votes++
		}
	}
	m.Winner = []Winner{WinnerB, Tie, WinnerA}[votes]
	return nil
}
