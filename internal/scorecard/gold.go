package scorecard

import (
	"slices"

	"github.com/unsway/unsway/internal/evaluation"
	"github.com/unsway/unsway/internal/stats"
)

// noVerdict stands for the verdict of a row with an error, which agrees with no label.
const noVerdict = ""

// Gold compares the verdicts with the labels of the rows that have one.
type Gold struct {
	Rows      int       `json:"rows"`
	Agreement Agreement `json:"agreement"`
	// Kappa is Cohen's, and is nil if the judge and the labels have one and the same verdict throughout.
	Kappa *float64 `json:"kappa"`
	// WeightedKappa weighs a disagreement on a scale by the square of its size.
	WeightedKappa *float64       `json:"weighted_kappa,omitempty"`
	Disagreements []Disagreement `json:"disagreements"`

	exactAgreement, exactKappa float64
}

// Agreement is the share of the verdicts that match their label, with its 95% interval.
type Agreement struct {
	Value   float64 `json:"value"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Ungated float64 `json:"ungated"`
}

// A Disagreement is a row whose verdict is not its label. A row with an error has no verdict.
type Disagreement struct {
	Row     string `json:"row"`
	ID      string `json:"id,omitempty"`
	Verdict string `json:"verdict,omitempty"`
	Gold    string `json:"gold"`
}

type goldTally struct {
	rows, ungatedHits int
	// pairs counts the rows by verdict and label.
	pairs         map[[2]string]int
	disagreements []Disagreement
}

// Agrees reports whether the row's verdict is its gold label.
func (c *Card) Agrees(row Row) bool {
	return row.Err == nil && c.judge.Against(row.Gold, row.Grades) == row.Gold
}

func (t *goldTally) add(j *evaluation.Judge, row Row, ungated []evaluation.Grade) {
	verdict := noVerdict
	if row.Err == nil {
		if verdict = j.Against(row.Gold, row.Grades); j.Against(row.Gold, ungated) == row.Gold {
			t.ungatedHits++
		}
	}
	t.rows++
	t.pairs[[2]string{verdict, row.Gold}]++
	if verdict != row.Gold {
		t.disagreements = append(t.disagreements, Disagreement{row.Place, row.ID, verdict, row.Gold})
	}
}

func (t *goldTally) figures(j *evaluation.Judge) *Gold {
	g := &Gold{Rows: t.rows, Disagreements: append([]Disagreement{}, t.disagreements...)}
	rate := newRate(float64(t.rows-len(t.disagreements)), float64(t.ungatedHits), max(1, t.rows))
	g.Agreement, g.exactAgreement = Agreement{rate.Value, rate.Low, rate.High, rate.Ungated}, rate.exact
	if kappa, defined := stats.Kappa(t.pairs, differ); defined {
		g.Kappa, g.exactKappa = new(evaluation.Rounded(kappa)), kappa
	}
	if j.Kind != evaluation.Graded || len(j.Criteria) > 1 {
		return g
	}
	for pair := range t.pairs {
		if !slices.Contains(j.Verdicts, pair[1]) {
			return g // the labels say pass or fail, which have no place on the scale
		}
	}
	span := j.Values[len(j.Values)-1] - j.Values[0]
	if kappa, defined := stats.Kappa(t.pairs, func(verdict, gold string) float64 {
		if verdict == noVerdict {
			return span * span
		}
		gap := j.Values[slices.Index(j.Verdicts, verdict)] - j.Values[slices.Index(j.Verdicts, gold)]
		return gap * gap
	}); defined {
		g.WeightedKappa = new(evaluation.Rounded(kappa))
	}
	return g
}

func differ(a, b string) float64 {
	if a == b {
		return 0
	}
	return 1
}
