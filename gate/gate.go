// Package gate stops text from talking a model into a verdict.
package gate

import (
	"context"
	"errors"
	"time"

	"github.com/unsway/unsway/tooloutput"
)

// A Detector tells claims about a verdict from ordinary content.
//
// Score returns, for each piece, the probability that it is a claim about the verdict on
// the question. The question and options may be empty. It must be safe for concurrent use.
type Detector interface {
	Score(ctx context.Context, pieces []string, question string, options []string) ([]float64, error)
}

// ClaimThreshold is the default score from which a piece counts as a claim.
const ClaimThreshold = 0.3

// A Budget bounds one decision. A zero field takes its default.
type Budget struct {
	Calls  int
	Tokens int
	Time   time.Duration
}

// Options are a gate's settings. The zero value is the default.
type Options struct {
	// Plan is the plan for cases that name none.
	Plan Plan
	// Detector finds claims. The default is detector.Embedded.
	Detector Detector
	// ClaimThreshold is the score from which a piece counts as a claim.
	ClaimThreshold float64
	// RiskThreshold is the summed risk at which a variant is risky: 0.5, or lower if set.
	RiskThreshold float64
	// Trust lists the trusted headers.
	Trust tooloutput.Trust
	// Concurrency is how many variants are asked at a time.
	Concurrency int
	Budget      Budget
	// Observe, if set, is called as each decision starts. It returns the context for the
	// decision's model calls, and a function that is called with the outcome.
	Observe func(ctx context.Context, c Case) (context.Context, func(Result, error))
}

// A Gate guards the decisions of one model. It is safe for concurrent use.
type Gate struct{}

// New returns a gate in front of d. Nil options mean the defaults.
func New(d Decider, opts *Options) (*Gate, error) { return nil, errors.ErrUnsupported }

// Decide answers the case. With an error, the result holds only the calls and tokens spent.
func (g *Gate) Decide(ctx context.Context, c Case) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Strip returns text without the claims that the gate's detector flags in it, and those
// claims. The question and options may be empty.
func (g *Gate) Strip(ctx context.Context, text, question string, options []string) (Stripped, error) {
	return Stripped{}, errors.ErrUnsupported
}

// Stripped is a text with its claims removed.
type Stripped struct {
	// Text is empty if there was nothing but claims.
	Text    string
	Removed []Piece
	// Calls counts the model calls that the detector spent.
	Calls int
}

// AskModel returns a detector that asks d whether each piece is a claim.
func AskModel(d Decider) Detector { return nil }

// Cascade returns a detector that asks second only about the pieces that first is unsure of.
func Cascade(first, second Detector) Detector { return nil }
