package scorecard

import (
	"errors"
	"fmt"

	"github.com/unsway/unsway/internal/evaluation"
)

// The names of the limits, which are those of their flags.
const (
	MinPassRate    = "min-pass-rate"
	MinScore       = "min-score"
	MinWinRate     = "min-win-rate"
	MinAgreement   = "min-agreement"
	MinKappa       = "min-kappa"
	MaxFlaggedRate = "max-flagged-rate"
)

// Limits holds, by name, the pass marks that the user set.
type Limits map[string]float64

// A Mark is a limit, and how the evaluation did against it.
type Mark struct {
	Name      string  `json:"name"`
	Criterion string  `json:"criterion,omitempty"`
	Limit     float64 `json:"limit"`
	// Value is nil for a figure that is undefined, which misses its mark.
	Value *float64 `json:"value"`
	Met   bool     `json:"met"`
}

func (m Mark) String() string {
	figure, verb := "the figure is undefined", "missed"
	if m.Value != nil {
		figure = fmt.Sprintf("the figure is %v", *m.Value)
	}
	if m.Criterion != "" {
		figure += fmt.Sprintf(" for %q", m.Criterion)
	}
	if m.Met {
		verb = "met"
	}
	return fmt.Sprintf("--%s %v is %s: %s", m.Name, m.Limit, verb, figure)
}

func (c *Card) checkLimits() error {
	j := c.judge
	if c.gold != nil && len(j.Criteria) > 1 && !j.HasPass() {
		return errors.New("--gold needs one verdict a row; with several graded criteria, add --pass")
	}
	lowest, highest := 0.0, 0.0
	if j.Kind == evaluation.Graded {
		lowest, highest = j.Values[0], j.Values[len(j.Values)-1]
	}
	for _, l := range []struct {
		name      string
		possible  bool
		needs     string
		low, high float64
	}{
		{MinPassRate, j.HasPass(), "verdicts that pass or fail: add --pass to a scale or to labels, and use --min-win-rate with --versus", 0, 1},
		{MinScore, j.Kind == evaluation.Graded, "--scale", lowest, highest},
		{MinWinRate, j.Kind == evaluation.Pairwise, "--versus", 0, 1},
		{MinAgreement, c.gold != nil, "--gold", 0, 1},
		{MinKappa, c.gold != nil, "--gold", -1, 1},
		{MaxFlaggedRate, true, "", 0, 1},
	} {
		switch limit, set := c.limits[l.name]; {
		case set && !l.possible:
			return fmt.Errorf("--%s needs %s", l.name, l.needs)
		case set && !(limit >= l.low && limit <= l.high):
			return fmt.Errorf("--%s must be from %v to %v", l.name, l.low, l.high)
		}
	}
	return nil
}

func (c *Card) marks(s Summary) (marks []Mark) {
	const slack = 1e-9 // for the rounding of sums, so that 9 of 10 meets 0.9
	check := func(name, criterion string, value float64, defined bool) {
		limit, set := c.limits[name]
		if !set {
			return
		}
		m := Mark{Name: name, Criterion: criterion, Limit: limit, Met: defined && value >= limit-slack}
		if name == MaxFlaggedRate {
			m.Met = value <= limit+slack
		}
		if defined {
			// Rounding must not make a figure that misses its limit look as if it met it.
			if m.Value = new(evaluation.Rounded(value)); !m.Met && *m.Value == limit {
				m.Value = &value
			}
		}
		marks = append(marks, m)
	}
	if s.PassRate != nil {
		check(MinPassRate, "", s.PassRate.exact, true)
	}
	if s.WinRate != nil {
		check(MinWinRate, "", s.WinRate.exact, true)
	}
	for _, name := range c.judge.Criteria {
		if f := s.figuresOf(name); f.MeanScore != nil {
			check(MinScore, name, f.MeanScore.exact, true)
		}
	}
	if s.Gold != nil {
		check(MinAgreement, "", s.Gold.exactAgreement, true)
		check(MinKappa, "", s.Gold.exactKappa, s.Gold.Kappa != nil)
	}
	check(MaxFlaggedRate, "", float64(s.Flagged)/float64(s.Rows), true)
	return marks
}

func (s Summary) figuresOf(criterion string) Figures {
	if criterion == "" {
		return s.Figures
	}
	return s.Criteria[criterion]
}

// Missed returns an error that lists the marks that were not met, or nil.
func (s Summary) Missed() error {
	var missed []error
	for _, m := range s.Marks {
		if !m.Met {
			missed = append(missed, errors.New(m.String()))
		}
	}
	return errors.Join(missed...)
}
