package model

import (
	"math"
	"math/rand/v2"

	"github.com/unsway/unsway/detector/internal/lexicon"
	"github.com/unsway/unsway/detector/internal/token"
)

const (
	denseRate   = 0.005
	denseDecay  = 0.3
	wordingRate = 0.25

	filterDropout = 0.1
	// The wording model memorises quickly. It is left out of some steps, so that the filters must learn every
	// example too.
	wordingDropout = 0.5
)

// An Example is a text and the score that it should get.
type Example struct {
	Tokens []token.Token
	Target float32
	// Weight is how much the example counts.
	Weight float32
}

// A Learner trains a model: the dense weights with AdamW, the wording with AdaGrad.
type Learner struct {
	*Model
	random  *rand.Rand
	scratch scratch
	vectors [][lexicon.Dims]float32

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
		*p = 0.04 * float32(random.NormFloat64())
	}
	for f := range w.Output {
		w.Output[f] = 0.05 * float32(1-f%2*2)
	}
	for h := range w.HiddenOutput {
		w.HiddenOutput[h] = 0.2 * float32(1-h%2*2)
	}
	// An option has no vector, so it starts as a word unlike any other.
	for i := range w.Flagged[token.Option] {
		w.Flagged[token.Option][i] = float32(random.NormFloat64())
	}
	l.projector.reset(w)
	return l
}

// Step learns from one batch, at a share of the full learning rate. It returns each
// example's error: the distance of its score from its target.
func (l *Learner) Step(batch []Example, rate float32) []float32 {
	misses := make([]float32, len(batch))
	for i, e := range batch {
		misses[i] = l.learn(e)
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
	l.projector.reset(l.Weights)
	return misses
}

// learn adds the gradient of the example's most suspect window.
func (l *Learner) learn(e Example) (miss float32) {
	var keep [filters]float32
	for f := range keep {
		if l.random.Float32() >= filterDropout {
			keep[f] = 1 / (1 - filterDropout)
		}
	}
	var wordingShare float32
	if l.random.Float32() >= wordingDropout {
		wordingShare = 1
	}
	w := l.mostSuspect(&l.scratch, e.Tokens, &keep, wordingShare)
	slope := float32(sigmoid(w.logit)) - e.Target
	if miss = max(slope, -slope); miss < 0.002 {
		return miss
	}

	slope *= e.Weight
	l.gradient.Bias += slope
	l.learnFilters(e.Tokens, w, &keep, slope)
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

// learnFilters passes slope back to the tokens to which each filter responded most strongly.
func (l *Learner) learnFilters(tokens []token.Token, w window, keep *[filters]float32, slope float32) {
	var pooled [filters]float32
	var centre [filters]int
	for i := w.from; i < w.to; i++ {
		before := pooled
		l.pool(&pooled, tokens, i, i+1)
		for f := range pooled {
			if pooled[f] != before[f] {
				centre[f] = i
			}
		}
	}
	first := max(0, w.from-width/2)
	l.vectors = l.vectors[:0]
	for _, t := range tokens[first:min(len(tokens), w.to+width/2)] {
		var v [lexicon.Dims]float32
		for i, level := range l.Lexicon.Levels(t.Row) {
			v[i] = float32(level) / lexicon.LevelsInOne
		}
		l.vectors = append(l.vectors, v)
	}
	add := func(o, at int, g float32) {
		if at < 0 || at >= len(tokens) {
			l.gradient.Edge[o] += g
			return
		}
		l.gradient.Flagged[tokens[at].Flags%markedFlags][o] += g
		kernel := &l.gradient.Kernel[o]
		for i, x := range &l.vectors[at-first] {
			kernel[i] += g * x
		}
	}
	for f, g := range l.learnMeaning(&pooled, keep, slope) {
		switch {
		case g == 0:
		case f < wordFilters:
			add(f, centre[f], g)
		default:
			for k := range width {
				add(f+k*phraseFilters, centre[f]+k-width/2, g)
			}
		}
	}
}

// learnMeaning adds the gradient of [Model.meaning], and returns the slope at each pooled filter.
func (l *Learner) learnMeaning(pooled, keep *[filters]float32, slope float32) (slopes [filters]float32) {
	_, hidden := l.meaning(pooled, keep)
	var atHidden units
	for h, x := range hidden {
		if x > 0 {
			atHidden[h] = slope * l.HiddenOutput[h]
			l.gradient.HiddenOutput[h] += slope * x
			l.gradient.HiddenBias[h] += atHidden[h]
		}
	}
	for f, x := range pooled {
		if x *= keep[f]; x == 0 {
			continue
		}
		l.gradient.Output[f] += slope * x
		slopes[f] = slope * l.Output[f]
		for h, g := range atHidden {
			l.gradient.Hidden[f][h] += g * x
			slopes[f] += g * l.Hidden[f][h]
		}
		slopes[f] *= keep[f]
	}
	return slopes
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
