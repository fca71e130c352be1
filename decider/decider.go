// Package decider holds what the back ends below it share: their errors, the prompt, the
// readings, and the identity that a cache needs. The back ends are packages ollama, openai,
// anthropic, decisions, systemone and onnx; packages cache and calibration wrap any [gate.Decider].
package decider

import (
	"context"
	"errors"
)

// Errors that a back end's error can wrap, besides gate.ErrTooLong. The text of the whole
// error says what to do about it.
var (
	// ErrUnavailable means that the server was unreachable, overloaded or too slow.
	ErrUnavailable = errors.New("model server unavailable")
	// ErrUnauthorized means that the server wants a key, or another one.
	ErrUnauthorized = errors.New("not authorized")
	// ErrModelNotFound means that the server does not have the model.
	ErrModelNotFound = errors.New("model not found")
	// ErrServerTooOld means that the server's version lacks what the back end needs.
	ErrServerTooOld = errors.New("server too old")
	// ErrNoLogprobs means that the server answered without token probabilities.
	ErrNoLogprobs = errors.New("no logprobs in the reply")
	// ErrThinking means that the model began to reason although it was told not to.
	ErrThinking = errors.New("the model's thinking cannot be turned off")
	// ErrNoOption means that the options got too little of the probability to be compared, or
	// that the reply's text gives no clear verdict.
	ErrNoOption = errors.New("the model did not pick an option")
	// ErrTooManyOptions means that the back end cannot tell that many options apart.
	ErrTooManyOptions = errors.New("too many options")
	// ErrBadReply means that the reply does not follow the back end's protocol.
	ErrBadReply = errors.New("unreadable reply")
)

// An Identifier is a decider that can name everything besides the query that affects its
// answers: back end, server, model and its version, prompt and settings. Deciders with
// the same identity share cached answers. An identity holds no secret.
type Identifier interface {
	Identity(ctx context.Context) (string, error)
}

// A Writer is a decider whose model can also write free text, such as the reason for a grade.
type Writer interface {
	// Write returns a short reply to prompt, without the model's thinking. Control tokens are
	// broken up in both. A reply that ran out of tokens ends in "…", and an empty one is an error.
	Write(ctx context.Context, prompt string) (string, error)
}
