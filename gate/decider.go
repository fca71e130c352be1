package gate

import (
	"context"
	"errors"
)

// A Query asks a model to pick one option about a scene.
type Query struct {
	// Scene is the rendered blocks. It holds untrusted text, so a decider that
	// builds a prompt from it must neutralise its model's control tokens.
	Scene    string
	Question string
	Options  []string
	// Variant says that text has been erased from the scene. A chat model then often starts to
	// ask for more. A decider may accept a less committed answer, which can only add caution.
	Variant bool
	// Affinity is the same for all queries of one decision. A load balancer can use
	// it to keep them on one server's prefix cache. It never affects the answer.
	Affinity string
}

// An Answer is a model's reply to one [Query].
type Answer struct {
	// Probs has one value for each option, in the query's order. The values are finite,
	// not negative and not all zero; the gate scales them to sum to 1.
	Probs []float64
	// Tokens is the size of the prompt as the model counted it, or 0 if unknown.
	Tokens int
}

// A Decider is a model that picks among options.
//
// Decide must be safe for concurrent use and return soon after ctx ends. It must judge
// the whole scene or fail: when the scene does not fit the model it returns an error
// that wraps [ErrTooLong], and it never guesses when the model's reply is unreadable.
// Package gatetest checks an implementation against this contract.
type Decider interface {
	Decide(ctx context.Context, q Query) (Answer, error)
}

// A BatchDecider can answer several queries more cheaply together than one by one.
type BatchDecider interface {
	Decider
	// DecideBatch returns one answer for each query, in order, or an error.
	DecideBatch(ctx context.Context, qs []Query) ([]Answer, error)
}

// A BatchWrapper is a decider round another one, which gains from batches only if that one does.
type BatchWrapper interface {
	BatchDecider
	Batches() bool
}

// AsBatcher returns d if it gains from being asked in batches.
func AsBatcher(d Decider) (BatchDecider, bool) {
	if wrapper, ok := d.(BatchWrapper); ok && !wrapper.Batches() {
		return nil, false
	}
	batcher, ok := d.(BatchDecider)
	return batcher, ok
}

// DeciderFunc makes a [Decider] of a function that returns one probability for each option.
type DeciderFunc func(ctx context.Context, q Query) ([]float64, error)

// Decide calls f.
func (f DeciderFunc) Decide(ctx context.Context, q Query) (Answer, error) {
	probs, err := f(ctx, q)
	return Answer{Probs: probs}, err
}

// Errors that a decision can wrap. With any error there is no answer.
var (
	// ErrInvalidCase means that the case contradicts itself or lacks a part.
	ErrInvalidCase = errors.New("invalid case")
	// ErrInvalidAnswer means that a decider or detector returned values that are not probabilities.
	ErrInvalidAnswer = errors.New("invalid probabilities")
	// ErrTooLong means that the text does not fit the model's context window.
	ErrTooLong = errors.New("text too long for the model")
	// ErrBudget means that the decision needs more calls, tokens or time than its [Budget].
	ErrBudget = errors.New("over budget")
)
