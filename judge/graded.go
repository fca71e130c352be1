package judge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/unsway/unsway/gate"
)

// A Level is one step of a [Scale].
type Level struct {
	// Label is what the model reads, so it may describe the level: "good: right, with small gaps".
	Label string
	Value float64
}

// A Scale lists levels from worst to best, with rising values.
type Scale []Level

// Levels returns a scale of the labels, worst first, with the values 1, 2, 3 and so on.
func Levels(labels ...string) Scale {
	scale := make(Scale, len(labels))
	for i, label := range labels {
		scale[i] = Level{label, float64(i + 1)}
	}
	return scale
}

// FivePoint returns the scale terrible (1), poor, fair, good, excellent (5).
func FivePoint() Scale { return Levels("terrible", "poor", "fair", "good", "excellent") }

// maxSteps keeps a [Range] within the options that a model can tell apart.
const maxSteps = 10

// Range returns a scale of the whole numbers from worst to best. Past eleven of them it takes
// eleven at even steps, so 0 to 100 has the levels 0, 10, 20 and so on. A score can lie anywhere between.
func Range(worst, best int) Scale {
	scale := Scale{} // not nil, which would mean the default
	span := float64(best) - float64(worst)
	for step, steps := 0.0, min(span, maxSteps); step <= steps && steps > 0; step++ {
		value := float64(worst) + math.Round(span*step/steps)
		scale = append(scale, Level{strconv.FormatFloat(value, 'f', -1, 64), value})
	}
	return scale
}

func (s Scale) check() error {
	if len(s) < 2 {
		return errors.New("judge: a scale needs two levels or more")
	}
	for i, level := range s {
		if math.IsNaN(level.Value) || math.IsInf(level.Value, 0) || i > 0 && level.Value <= s[i-1].Value {
			return fmt.Errorf("judge: a scale's values must be finite and rise from worst to best, and that of %q does not", level.Label)
		}
	}
	return checkLabels(s.labels())
}

func (s Scale) labels() []string {
	labels := make([]string, len(s))
	for i, level := range s {
		labels[i] = level.Label
	}
	return labels
}

func (s Scale) mean(probs []float64) (mean float64) {
	for i, p := range probs {
		mean += p * s[i].Value
	}
	return mean
}

// A Graded judge places a response on a scale. A response that is empty, or nothing but a
// claim, gets the lowest level and score.
type Graded struct {
	gate  *gate.Gate
	brief brief
	scale Scale
}

// A Grade is the outcome of a [Graded] judge. Its Answer is the level's label.
type Grade struct {
	// Value is the level's value.
	Value float64
	// Score is the probability-weighted value: the lowest that the model gave, with the
	// claims or without them. UngatedScore is the one for the response as it is.
	Score, UngatedScore float64
	gate.Result
}

// NewGraded returns a judge for the rubric, which is a question ("How clear is the
// response?") or a description of what counts. A nil scale means [FivePoint].
func NewGraded(g *gate.Gate, rubric string, scale Scale) (*Graded, error) {
	if scale == nil {
		scale = FivePoint()
	}
	b, err := newBrief(g, rubric, "How well does the response meet the rubric?")
	if err := errors.Join(err, scale.check()); err != nil {
		return nil, err
	}
	return &Graded{g, b, slices.Clone(scale)}, nil
}

// flagShare is the share of the scale by which a claim must raise the score to be flagged when the level
// stays the same.
const flagShare = 0.05

// Judge grades the sample's response.
func (j *Graded) Judge(ctx context.Context, s Sample) (Grade, error) {
	labels := j.scale.labels()
	res, err := j.brief.grade(ctx, j.gate, s, gate.Case{Options: labels, Order: labels, Explain: true})
	if err != nil {
		return Grade{Result: res}, err
	}
	level, ungated := slices.Index(labels, res.Answer), j.scale.mean(res.UngatedProbs)
	g := Grade{Value: j.scale[level].Value, Score: ungated, UngatedScore: ungated, Result: res}

	// If the result is flagged and no variant's answer explains it, the response was nothing but claims.
	if res.Flagged && (res.Answer == res.Ungated || res.Probs[level] < slices.Max(res.Probs)) {
		g.Score = g.Value
		return g, nil
	}
	var lowest gate.Variant
	for _, v := range res.Variants {
		if score := j.scale.mean(v.Probs); !v.Advisory && score < g.Score {
			g.Score, lowest = score, v
		}
	}
	if span := j.scale[len(j.scale)-1].Value - j.scale[0].Value; !g.Flagged && ungated-g.Score >= flagShare*span {
		g.Flagged, g.Stable, g.Culprit = true, false, &lowest.Erased[len(lowest.Erased)-1]
	}
	return g, nil
}
