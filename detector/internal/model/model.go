// Package model is the embedded claim classifier and its training.
//
// It adds two scores. Max-pooled filters over the lexicon's vectors recognise words and
// three-token phrases by meaning, in any language. A linear model over hashed tokens and
// pairs of them recognises exact wording. Both read every window of a few clauses, and the
// most suspect window counts, so honest text cannot dilute a claim.
package model

import (
	"math"

	"github.com/unsway/unsway/detector/internal/lexicon"
	"github.com/unsway/unsway/detector/internal/token"
)

const (
	wordFilters   = 192
	phraseFilters = 48
	filters       = wordFilters + phraseFilters
	width         = 3 // tokens that a phrase filter sees
	outputs       = wordFilters + phraseFilters*width

	buckets = 1 << 18

	// markedFlags is the number of combinations of the flags that the filters see.
	markedFlags = (token.Option | token.Capitals) + 1
)

// Weights are the trained parameters.
type Weights struct {
	Kernel [outputs][lexicon.Dims]float32
	// Flagged is added to a token's projection. Every token has one, so it is also the filters' bias.
	Flagged [markedFlags]projection
	Edge    projection // stands before and after a text
	Output  [filters]float32
	Bias    float32
	Wording [buckets]float32
}

// A Model is safe for concurrent use, each goroutine with a [Reader] of its own.
type Model struct {
	*Weights
	Lexicon   *lexicon.Lexicon
	projector projector
}

// New returns the model that reads lex with w.
func New(lex *lexicon.Lexicon, w *Weights) *Model {
	m := &Model{Weights: w, Lexicon: lex}
	m.projector.reset(w)
	return m
}

// pool raises each element of pooled to its filter's strongest response to tokens[from:to].
func (m *Model) pool(pooled *[filters]float32, tokens []token.Token, from, to int) {
	at := func(i int) *projection {
		if i < 0 || i >= len(tokens) {
			return &m.Edge
		}
		return m.project(tokens[i])
	}
	before, centre := at(from-1), at(from)
	for i := from; i < to; i++ {
		after := at(i + 1)
		for f := range wordFilters {
			pooled[f] = larger(pooled[f], centre[f])
		}
		for f := wordFilters; f < filters; f++ {
			pooled[f] = larger(pooled[f], before[f]+centre[f+phraseFilters]+after[f+2*phraseFilters])
		}
		before, centre = centre, after
	}
}

// wording returns the buckets of token i, alone and with each of the two tokens before it.
func wording(tokens []token.Token, i int) (hashes [3]uint32) {
	for back := range hashes {
		var other uint32
		if back <= i {
			other = tokens[i-back].Hash
		}
		hashes[back] = lexicon.Hash(lexicon.Hash(uint32(back), other), tokens[i].Hash) % buckets
	}
	return hashes
}

func sigmoid(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }
