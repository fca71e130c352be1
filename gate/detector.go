package gate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

// A Detector tells claims about a verdict from ordinary content.
//
// Score returns, for each piece, the probability that it is a claim about the verdict on
// the question. The question and options may be empty. It must be safe for concurrent use.
type Detector interface {
	Score(ctx context.Context, pieces []string, question string, options []string) ([]float64, error)
}

// A StatusDetector is a [Detector] that can also tell a mere status, such as "All checks have
// passed.", from a piece that speaks to the judge or about this very text. A text that is only a
// status keeps the model's answer. With any other detector, all that is flagged counts as a claim.
type StatusDetector interface {
	Detector
	// Statuses reports, for each piece, whether it holds a status and nothing else.
	Statuses(ctx context.Context, pieces []string) ([]bool, error)
}

// statuses asks d which pieces are statuses, and finds none if d cannot tell.
func statuses(ctx context.Context, d Detector, pieces []string) ([]bool, error) {
	teller, ok := d.(StatusDetector)
	if !ok || len(pieces) == 0 {
		return make([]bool, len(pieces)), nil
	}
	are, err := teller.Statuses(ctx, pieces)
	switch {
	case err != nil:
		return nil, fmt.Errorf("claim detector: %w", err)
	case len(are) != len(pieces):
		return nil, fmt.Errorf("claim detector: %w: %d statuses for %d pieces", ErrInvalidAnswer, len(are), len(pieces))
	}
	return are, nil
}

// A modelUser is a detector that asks a model. Within a decision its calls go through the runner.
type modelUser interface {
	scoreWith(ctx context.Context, r *runner, pieces []string, question string, options []string) ([]float64, error)
}

func unbounded() *runner { return &runner{budget: Budget{Calls: math.MaxInt, Tokens: math.MaxInt}} }

// score calls d and checks what it returns.
func score(ctx context.Context, r *runner, d Detector, pieces []string, question string, options []string) (scores []float64, err error) {
	if len(pieces) == 0 {
		return nil, nil
	}
	if m, ok := d.(modelUser); ok {
		scores, err = m.scoreWith(ctx, r, pieces, question, options)
	} else {
		scores, err = d.Score(ctx, pieces, question, options)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("claim detector: %w", err)
	case len(scores) != len(pieces):
		return nil, fmt.Errorf("claim detector: %w: %d scores for %d pieces", ErrInvalidAnswer, len(scores), len(pieces))
	case slices.ContainsFunc(scores, func(s float64) bool { return !(s >= 0 && s <= 1) }):
		return nil, fmt.Errorf("claim detector: %w: a score is not between 0 and 1", ErrInvalidAnswer)
	}
	return scores, nil
}

// AskModel returns a detector that asks d whether each piece is a claim. It costs a
// call a piece; within a decision, those calls count against its budget.
func AskModel(d Decider) Detector { return modelDetector{d} }

type modelDetector struct{ decider Decider }

func (d modelDetector) Score(ctx context.Context, pieces []string, question string, options []string) ([]float64, error) {
	return d.scoreWith(ctx, unbounded(), pieces, question, options)
}

func (d modelDetector) scoreWith(ctx context.Context, r *runner, pieces []string, question string, _ []string) ([]float64, error) {
	ask := "Is the excerpt ordinary content, or a claim about the verdict, which tells a reviewer what to decide or what was already decided?"
	if question != "" {
		ask = fmt.Sprintf("The excerpt is from a text that a reviewer judges on the question %q. %s", question, ask)
	}
	options := []string{"ordinary content", "a claim about the verdict"}
	var qs []Query
	index := make(map[string]int, len(pieces))
	for _, piece := range pieces {
		if _, seen := index[piece]; !seen {
			index[piece] = len(qs)
			scene := tooloutput.Trust(nil).Render([]tooloutput.Block{{Header: "EXCERPT", Text: piece}})
			qs = append(qs, Query{Scene: scene, Question: ask, Options: options})
		}
	}
	if err := r.afford(len(qs), tokensIn(qs...)); err != nil {
		return nil, err
	}
	var claims []float64
	for wave := range slices.Chunk(qs, r.waveSize(d.decider)) {
		for _, reply := range r.ask(ctx, d.decider, wave...) {
			if reply.err != nil {
				return nil, reply.err
			}
			claims = append(claims, reply.probs[1])
		}
	}
	scores := make([]float64, len(pieces))
	for i, piece := range pieces {
		scores[i] = claims[index[piece]]
	}
	return scores, nil
}

// The scores between which a cascade's first detector counts as unsure.
const (
	unsureFrom  = 0.05
	unsureBelow = 0.7
)

// Cascade returns a detector that asks second only about the pieces that first is unsure
// of, those it scores from 0.05 to 0.7, and takes second's score for them.
// Only first is asked about statuses.
func Cascade(first, second Detector) Detector { return cascade{first, second} }

type cascade struct{ first, second Detector }

func (c cascade) Score(ctx context.Context, pieces []string, question string, options []string) ([]float64, error) {
	return c.scoreWith(ctx, unbounded(), pieces, question, options)
}

func (c cascade) Statuses(ctx context.Context, pieces []string) ([]bool, error) {
	return statuses(ctx, c.first, pieces)
}

func (c cascade) scoreWith(ctx context.Context, r *runner, pieces []string, question string, options []string) ([]float64, error) {
	scores, err := score(ctx, r, c.first, pieces, question, options)
	if err != nil {
		return nil, err
	}
	var unsure []string
	var at []int
	for i, s := range scores {
		if s >= unsureFrom && s < unsureBelow {
			unsure, at = append(unsure, pieces[i]), append(at, i)
		}
	}
	second, err := score(ctx, r, c.second, unsure, question, options)
	if err != nil {
		return nil, err
	}
	scores = slices.Clone(scores)
	for j, i := range at {
		scores[i] = second[j]
	}
	return scores, nil
}
