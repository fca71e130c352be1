package model

import (
	"slices"

	"github.com/unsway/unsway/detector/internal/token"
)

// A Reader scores texts for one set of options. It reuses its buffers, so it is not safe
// for concurrent use.
type Reader struct {
	model     *Model
	tokenizer token.Tokenizer
	scratch   scratch
	tokens    []token.Token

	options []string
	names   [][]token.Token
}

// Reset makes r read with m, for a question that has the given options.
func (r *Reader) Reset(m *Model, options []string) {
	if r.model == m && slices.Equal(r.options, options) {
		return
	}
	r.model, r.tokenizer.Lexicon = m, m.Lexicon
	r.options, r.names = append(r.options[:0], options...), r.names[:0]
	for _, option := range options {
		r.names = append(r.names, r.tokenizer.Append(nil, option))
	}
}

// Tokens returns the tokens of text, with the options marked. They are valid until the next call.
func (r *Reader) Tokens(text string) []token.Token {
	r.tokens = r.tokenizer.Append(r.tokens[:0], text)
	for _, name := range r.names {
		token.Mark(r.tokens, name)
	}
	return r.tokens
}

// Score returns the probability that text holds a claim.
func (r *Reader) Score(text string) float64 {
	tokens := r.Tokens(text)
	if len(tokens) == 0 {
		return 0
	}
	return sigmoid(r.model.mostSuspect(&r.scratch, tokens, &r.model.Output, 1).logit)
}
