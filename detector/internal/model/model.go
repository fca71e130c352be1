// Package model is the embedded claim classifier and its training.
//
// It adds two scores. A convolution over the lexicon's vectors, three tokens wide and
// max-pooled, recognises phrases by meaning, in any language. A linear model over hashed
// tokens and pairs of them recognises exact wording. Both read every window of a few
// clauses, and the most suspect window counts, so honest text cannot dilute a claim.
package model

import (
	"math"
	"sync/atomic"

	"github.com/unsway/unsway/detector/internal/lexicon"
	"github.com/unsway/unsway/detector/internal/token"
)

const (
	filters = 64
	width   = 3 // tokens that a filter sees
	outputs = filters * width
	buckets = 1 << 18

	// markedFlags is the number of combinations of the flags that the filters see.
	markedFlags = (token.Option | token.Capitals) + 1
)

// A projection is what one token adds to each filter at each of its positions.
type projection [outputs]float32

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
	Lexicon *lexicon.Lexicon

	// Projecting a token costs far more than all else done with it, so it is done once.
	projections []atomic.Pointer[projection]
}

// New returns the model that reads lex with w.
func New(lex *lexicon.Lexicon, w *Weights) *Model {
	return &Model{w, lex, make([]atomic.Pointer[projection], lex.Rows())}
}

func (m *Model) project(row int32) *projection {
	p := m.projections[row].Load()
	if p == nil {
		p = new(projection)
		v := m.Lexicon.Vector(row)
		for o := 0; o < outputs; o += 4 {
			var a, b, c, d float32
			k := (*[4][lexicon.Dims]float32)(m.Kernel[o:])
			for i, x := range &v {
				a, b, c, d = a+k[0][i]*x, b+k[1][i]*x, c+k[2][i]*x, d+k[3][i]*x
			}
			p[o], p[o+1], p[o+2], p[o+3] = a, b, c, d
		}
		m.projections[row].Store(p)
	}
	return p
}

// activate returns, in out, the filters' response to the tokens centred on i.
func (m *Model) activate(out *[filters]float32, tokens []token.Token, i int) {
	var rows [width]*[filters]float32
	var flags [width]token.Flags
	for k := range width {
		p := &m.Edge
		if at := i + k - width/2; at >= 0 && at < len(tokens) {
			p, flags[k] = m.project(tokens[at].Row), tokens[at].Flags%markedFlags
		}
		rows[k] = (*[filters]float32)(p[k*filters:])
	}
	a, b, c := rows[0], rows[1], rows[2]
	x := (*[filters]float32)(m.Flagged[flags[0]][0:])
	y := (*[filters]float32)(m.Flagged[flags[1]][filters:])
	z := (*[filters]float32)(m.Flagged[flags[2]][2*filters:])
	for f := range out {
		out[f] = a[f] + b[f] + c[f] + x[f] + y[f] + z[f]
	}
}

// wording returns the buckets of token i, alone and with each of the two tokens before it.
func wording(tokens []token.Token, i int) [4]uint32 {
	spelling := func(i int) uint32 {
		if i < 0 {
			return 0
		}
		return tokens[i].Hash
	}
	role := func(i int) uint32 {
		if i >= 0 && tokens[i].Flags&token.Option != 0 {
			return 1
		}
		return spelling(i)
	}
	pair := func(kind, a, b uint32) uint32 { return lexicon.Hash(lexicon.Hash(kind, a), b) % buckets }
	return [...]uint32{
		pair(1, 0, spelling(i)),
		pair(2, spelling(i-1), spelling(i)),
		pair(3, role(i-1), role(i)),
		pair(4, role(i-2), role(i)),
	}
}

func sigmoid(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }
