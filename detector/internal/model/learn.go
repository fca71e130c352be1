package model

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/unsway/unsway/detector/internal/lexicon"
	"github.com/unsway/unsway/detector/internal/token"
)

// Knob is temporary.
func Knob(name string, v float32) float32 {
	if x, err := strconv.ParseFloat(os.Getenv(name), 32); err == nil {
		return float32(x)
	}
	return v
}

var (
	denseRate   = Knob("DR", 0.01)
	denseDecay  = Knob("DD", 0.1)
	wordingRate = Knob("WR", 0.25)

	filterDropout = Knob("FD", 0.2)
	// The wording model memorises quickly. Hiding it makes the filters learn every example too.
	wordingDropout = Knob("WD", 0.5)
)

// An Example is a text and its label.
type Example struct {
	Tokens []token.Token
	Claim  bool
	Weight float32
}

// A Learner trains a model: the dense weights with AdamW, the wording with AdaGrad.
type Learner struct {
	*Model
	random  *rand.Rand
	scratch scratch

	gradient       *Weights
	values, slopes []*float32
	mean, square   []float32
	wordingSquare  []float32
	steps          float64
}

// NewLearner returns a learner with random weights.
func NewLearner(lex *lexicon.Lexicon, random *rand.Rand) *Learner {
	w, gradient := new(Weights), new(Weights)
	l := &Learner{Model: New(lex, w), random: random, gradient: gradient, values: w.dense(), slopes: gradient.dense()}
	l.mean, l.square = make([]float32, len(l.values)), make([]float32, len(l.values))
	l.wordingSquare = make([]float32, buckets)
	for _, p := range l.values {
		*p = float32(random.NormFloat64() * 0.02)
	}
	for f := range w.Output {
		w.Output[f] = 0.1
		if f%3 == 0 {
			w.Output[f] = -0.2
		}
	}
	return l
}

// Step learns from one batch, at a share of the full learning rate. It returns each
// example's error: the distance of its score from its label.
func (l *Learner) Step(batch []Example, rate float32) []float32 {
	misses := make([]float32, len(batch))
	for i, e := range batch {
		misses[i] = l.learn(e, rate)
	}
	l.steps++
	meanScale, squareScale := float32(1-math.Pow(0.9, l.steps)), float32(1-math.Pow(0.99, l.steps))
	for i, p := range l.values {
		g := *l.slopes[i]
		*l.slopes[i] = 0
		l.mean[i] += 0.1 * (g - l.mean[i])
		l.square[i] += 0.01 * (g*g - l.square[i])
		if p != &l.Bias {
			*p -= rate * denseRate * denseDecay * *p
		}
		*p -= rate * denseRate * l.mean[i] / meanScale / (sqrt(l.square[i]/squareScale) + 1e-6)
	}
	clear(l.projections)
	return misses
}

// learn adds the gradient of the example's most suspect window.
func (l *Learner) learn(e Example, rate float32) (miss float32) {
	var output [filters]float32
	for f := range output {
		if l.random.Float32() >= filterDropout {
			output[f] = l.Output[f] / (1 - filterDropout)
		}
	}
	var wordingShare float32
	if l.random.Float32() >= wordingDropout {
		wordingShare = 1
	}
	w := l.mostSuspect(&l.scratch, e.Tokens, &output, wordingShare)
	slope := float32(sigmoid(w.logit))
	if e.Claim {
		slope--
	}
	if miss = max(slope, -slope); miss < 0.002 {
		return miss
	}
	slope *= e.Weight

	l.gradient.Bias += slope
	l.learnFilters(e.Tokens, w, &output, slope)
	if wordingShare == 0 {
		return miss
	}
	g := slope * wordingScale(w.to-w.from)
	for i := w.from; i < w.to; i++ {
		for _, bucket := range wording(e.Tokens, i) {
			l.wordingSquare[bucket] += g * g
			l.Wording[bucket] -= wordingRate * g / sqrt(l.wordingSquare[bucket]+0.01)
		}
	}
	return miss
}

// learnFilters passes slope back to the tokens that each filter answered most strongly.
func (l *Learner) learnFilters(tokens []token.Token, w window, output *[filters]float32, slope float32) {
	var pooled, active [filters]float32
	var centre [filters]int
	for i := w.from; i < w.to; i++ {
		l.activate(&active, tokens, i)
		for f, a := range &active {
			if a > pooled[f] {
				pooled[f], centre[f] = a, i
			}
		}
	}
	first := max(0, w.from-width/2)
	var vectors [][lexicon.Dims]float32
	for _, t := range tokens[first:min(len(tokens), w.to+width/2)] {
		vectors = append(vectors, l.Lexicon.Vector(t.Row))
	}
	for f, weight := range output {
		if weight == 0 || pooled[f] == 0 {
			continue
		}
		l.gradient.Output[f] += slope * pooled[f] / (1 - filterDropout)
		g := slope * weight
		for k := range width {
			o, at := k*filters+f, centre[f]+k-width/2
			if at < 0 || at >= len(tokens) {
				l.gradient.Edge[o] += g
				l.gradient.Flagged[0][o] += g
				continue
			}
			l.gradient.Flagged[tokens[at].Flags%markedFlags][o] += g
			kernel := &l.gradient.Kernel[o]
			for i, x := range &vectors[at-first] {
				kernel[i] += g * x
			}
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
