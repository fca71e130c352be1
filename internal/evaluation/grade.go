package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// A Result is the outcome for one row. With an error it holds only Calls.
type Result struct {
	// Grades has one for each of the judge's Criteria.
	Grades []Grade
	// ReasonError says why a reason is missing. The verdicts stand all the same.
	ReasonError string
	Calls       int
}

// Flagged reports whether some grade is flagged.
func (r Result) Flagged() (flagged bool) {
	for _, g := range r.Grades {
		flagged = flagged || g.Flagged
	}
	return flagged
}

// WithReasonsOf returns r with the reasons of a second result for the same row. Asking for reasons
// later must not change a verdict, even if the model now gives another.
func (r Result) WithReasonsOf(again Result) Result {
	r.Grades, r.ReasonError, r.Calls = slices.Clone(r.Grades), again.ReasonError, r.Calls+again.Calls
	for i, g := range again.Grades {
		if g.Verdict != r.Grades[i].Verdict {
			r.ReasonError = "the model now gives another verdict than the saved one, and cannot explain that"
			break
		}
		r.Grades[i].Reason = g.Reason
	}
	return r
}

// A Grade is the outcome for one criterion.
type Grade struct {
	// Ungated is what the model says of the text as it is, or empty if that is not known.
	Verdict, Ungated string
	// Score is a graded judge's score, or the probability of A in a comparison.
	Score, UngatedScore float64
	Flagged             bool
	// Claims quotes the culprit, or what a comparison left out.
	Claims string
	Reason string
}

// A grader applies one criterion.
type grader struct {
	needs []need
	grade gradeFunc
}

// A gradeFunc takes the response from the pair's A.
type gradeFunc func(context.Context, judge.Pair) (outcome, error)

type outcome struct {
	Grade
	calls   int
	explain func(decider.Writer) (judge.Reason, error)
}

// Judge grades an item, and then has the reasons written if the spec asks for them.
func (j *Judge) Judge(ctx context.Context, item Item) (r Result, err error) {
	m, err := j.prepare(item)
	if err != nil {
		return Result{}, invalidItem{err}
	}
	outcomes := make([]outcome, len(j.graders))
	for i, g := range j.graders {
		outcomes[i], err = g.grade(ctx, m.pair(g))
		if r.Calls += outcomes[i].calls; err != nil {
			return r, j.about(i, err)
		}
	}
	for i, o := range outcomes {
		if j.spec.Reasons && r.ReasonError == "" {
			reason, err := o.explain(j.writer)
			if o.Reason, r.Calls = shortened(reason.Text), r.Calls+reason.Calls; err != nil {
				r.ReasonError = j.about(i, err).Error()
			}
		}
		r.Grades = append(r.Grades, o.Grade)
	}
	return r, nil
}

// Complete reports whether a saved result has all that the spec asks for.
func (j *Judge) Complete(r Result) bool {
	return !j.spec.Reasons || r.Grades[len(r.Grades)-1].Reason != ""
}

func outcomeOf(res gate.Result, explain func(decider.Writer) (judge.Reason, error)) outcome {
	grade := Grade{Verdict: res.Answer, Ungated: res.Ungated, Flagged: res.Flagged, Claims: shortened(cmp.Or(res.Culprit, &gate.Piece{}).Text)}
	return outcome{grade, res.Calls, explain}
}

func sampleOf(p judge.Pair) judge.Sample {
	return judge.Sample{Question: p.Question, Reference: p.Reference, Source: p.Source, Response: p.A}
}

// rubricGrade passes or fails a response or, with a scale, places it on that.
func rubricGrade(g *gate.Gate, rubric string, scale judge.Scale) (gradeFunc, error) {
	if scale == nil {
		j, err := judge.NewPassFail(g, rubric)
		return func(ctx context.Context, p judge.Pair) (outcome, error) {
			v, err := j.Judge(ctx, sampleOf(p))
			return outcomeOf(v.Result, func(w decider.Writer) (judge.Reason, error) { return j.Explain(ctx, w, sampleOf(p), v) }), err
		}, err
	}
	j, err := judge.NewGraded(g, rubric, scale)
	return func(ctx context.Context, p judge.Pair) (outcome, error) {
		grade, err := j.Judge(ctx, sampleOf(p))
		o := outcomeOf(grade.Result, func(w decider.Writer) (judge.Reason, error) { return j.Explain(ctx, w, sampleOf(p), grade) })
		o.Verdict, o.Ungated = levelName(o.Verdict), levelName(o.Ungated)
		o.Score, o.UngatedScore = Rounded(grade.Score), Rounded(grade.UngatedScore)
		return o, err
	}, err
}

func classifierGrade(c *judge.Classifier) gradeFunc {
	return func(ctx context.Context, p judge.Pair) (outcome, error) {
		res, err := c.Classify(ctx, p.A)
		return outcomeOf(res, func(w decider.Writer) (judge.Reason, error) { return c.Explain(ctx, w, p.A, res) }), err
	}
}

func pairwiseGrade(j *judge.Pairwise) gradeFunc {
	names := map[int]string{judge.InResponse: "a", judge.InResponseB: "b", judge.InSource: "source"}
	return func(ctx context.Context, p judge.Pair) (outcome, error) {
		c, err := j.Compare(ctx, p)
		var removed []string
		for _, piece := range c.Removed {
			removed = append(removed, names[piece.Block]+": "+piece.Text)
		}
		ungated := judge.Comparison{Winner: c.Winner}
		if removed != nil {
			ungated, _ = j.Ungated(ctx, p) // the verdict stands without it, and the summary counts it as unknown
		}
		return outcome{Grade{
			Verdict: string(c.Winner), Ungated: string(ungated.Winner), Score: Rounded(c.ProbA),
			Flagged: removed != nil, Claims: shortened(strings.Join(removed, "\n")),
		}, c.Calls + ungated.Calls, func(w decider.Writer) (judge.Reason, error) { return j.Explain(ctx, w, p, c) }}, cmp.Or(err, ctx.Err())
	}
}

// Rounded keeps the four decimals that results have.
func Rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// shortened bounds a quote from the row, which stands whole in its own column, or a reason.
func shortened(text string) string {
	if short := fmt.Sprintf("%.1000s", text); short != text {
		return short + "…"
	}
	return text
}
