// Package scorecard adds up an evaluation's rows, checks them against pass marks, and reports them as text,
// JSON and JUnit XML.
package scorecard

import (
	"cmp"
	"slices"

	"github.com/unsway/unsway/internal/evaluation"
	"github.com/unsway/unsway/internal/stats"
)

// version is the version of a [Summary]'s JSON.
const version = 1

// A Row is what became of one row of the input.
type Row struct {
	// Place says where the row stands in its file. ID is its own id, if it has one.
	Place, ID string
	evaluation.Result
	// Err says why the row has no verdict.
	Err error
	// Gold is the verdict that the row should get, or empty.
	Gold string
}

// A Summary is the outcome of an evaluation.
type Summary struct {
	Version int `json:"version"`
	Rows    int `json:"rows"`
	Judged  int `json:"judged"`
	Errors  int `json:"errors"`
	Flagged int `json:"flagged"`
	// UngatedUnknown counts the rows whose own verdict stands in for an ungated one that is not known.
	UngatedUnknown int `json:"ungated_unknown,omitempty"`
	// Calls counts only those of this run.
	Calls int `json:"calls"`
	Figures
	Criteria map[string]Figures `json:"criteria,omitempty"`
	Gold     *Gold              `json:"gold,omitempty"`
	Marks    []Mark             `json:"marks,omitempty"`
	// Passed says that every row was judged and every mark met.
	Passed bool `json:"passed"`
}

// Figures describe the rows as a whole, or one criterion.
type Figures struct {
	PassRate  *Estimate `json:"pass_rate,omitempty"`
	MeanScore *Estimate `json:"mean_score,omitempty"`
	// WinRate is that of the response A, with a tie as half a win.
	WinRate  *Estimate      `json:"win_rate,omitempty"`
	Verdicts map[string]int `json:"verdicts,omitempty"`
	Ungated  map[string]int `json:"ungated_verdicts,omitempty"`
}

// An Estimate is a figure over all rows, with its 95% interval. A row with an error counts as the worst outcome.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Ungated is the figure that the model gives with the claims left in, and Owed is how much higher that is.
	Ungated float64 `json:"ungated"`
	Owed    float64 `json:"owed_to_claims"`

	// exact is Value before rounding, which must not lift it over a mark.
	exact float64
}

func newEstimate(value, low, high, ungated float64) *Estimate {
	round := evaluation.Rounded
	return &Estimate{round(value), round(low), round(high), round(ungated), round(round(ungated) - round(value)), value}
}

func newRate(hits, ungatedHits float64, rows int) *Estimate {
	n := float64(rows)
	low, high := stats.Wilson(hits/n, n)
	return newEstimate(hits/n, low, high, ungatedHits/n)
}

// A Card gathers the rows of one evaluation.
type Card struct {
	judge  *evaluation.Judge
	limits Limits

	rows, errors, flagged, unknown, failures int
	overall                                  tally
	criteria                                 []tally
	gold                                     *goldTally
}

// New returns an empty card. It refuses limits on figures that the evaluation will not have.
func New(j *evaluation.Judge, limits Limits, withGold bool) (*Card, error) {
	c := &Card{judge: j, limits: limits}
	if j.Criteria[0] != "" {
		c.criteria = make([]tally, len(j.Criteria))
	}
	if withGold {
		c.gold = &goldTally{pairs: map[[2]string]int{}}
	}
	return c, c.checkLimits()
}

// Add counts a row.
func (c *Card) Add(row Row) {
	c.rows++
	if row.Err != nil {
		c.errors++
	} else if c.failure(row) != "" {
		c.failures++
	}
	if row.Flagged() {
		c.flagged++
	}
	if slices.ContainsFunc(row.Grades, func(g evaluation.Grade) bool { return g.Ungated == "" }) {
		c.unknown++
	}
	ungated := make([]evaluation.Grade, len(row.Grades))
	for i, g := range row.Grades {
		ungated[i] = evaluation.Grade{Verdict: cmp.Or(g.Ungated, g.Verdict), Score: g.UngatedScore}
	}
	c.overall.add(c.judge, row.Grades, ungated)
	for i := range c.criteria {
		if row.Err != nil {
			c.criteria[i].add(c.judge, nil, nil)
		} else {
			c.criteria[i].add(c.judge, row.Grades[i:i+1], ungated[i:i+1])
		}
	}
	if row.Gold != "" {
		c.gold.add(c.judge, row, ungated)
	}
}

// Summary returns the figures of the rows so far, of which there must be one.
func (c *Card) Summary(calls int) Summary {
	s := Summary{
		Version: version, Rows: c.rows, Judged: c.rows - c.errors, Errors: c.errors, Flagged: c.flagged,
		UngatedUnknown: c.unknown, Calls: calls, Figures: c.overall.figures(c.judge, c.rows), Criteria: map[string]Figures{},
	}
	for i, t := range c.criteria {
		s.Criteria[c.judge.Criteria[i]] = t.figures(c.judge, c.rows)
	}
	if c.gold != nil {
		s.Gold = c.gold.figures(c.judge)
	}
	s.Marks = c.marks(s)
	s.Passed = c.errors == 0 && s.Missed() == nil
	return s
}

// A tally adds up some of each row's grades, as they are and as they would be without the gate.
type tally struct{ guarded, ungated counts }

type counts struct {
	verdicts map[string]int
	passes   float64
	share    stats.Mean
}

// add takes no grades for a row with an error.
func (t *tally) add(j *evaluation.Judge, guarded, ungated []evaluation.Grade) {
	t.guarded.add(j, guarded)
	t.ungated.add(j, ungated)
}

func (c *counts) add(j *evaluation.Judge, grades []evaluation.Grade) {
	c.share.Add(j.Share(grades...))
	if j.Passes(grades...) {
		c.passes++
	}
	if len(grades) == 1 || len(grades) > 1 && j.HasPass() {
		if c.verdicts == nil {
			c.verdicts = map[string]int{}
		}
		c.verdicts[j.Overall(grades)]++
	}
}

func (t tally) figures(j *evaluation.Judge, rows int) Figures {
	f := Figures{Verdicts: t.guarded.verdicts, Ungated: t.ungated.verdicts}
	if j.HasPass() {
		f.PassRate = newRate(t.guarded.passes, t.ungated.passes, rows)
	}
	switch share, ungated := t.guarded.share, t.ungated.share; j.Kind {
	case evaluation.Graded:
		score := func(share float64) float64 { return j.Values[0] + share*(j.Values[len(j.Values)-1]-j.Values[0]) }
		low, high := share.Interval(0, 1)
		f.MeanScore = newEstimate(score(share.Value), score(low), score(high), score(ungated.Value))
	case evaluation.Pairwise:
		f.WinRate = newRate(share.Value*float64(rows), ungated.Value*float64(rows), rows)
	}
	return f
}
