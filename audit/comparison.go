package audit

import (
	"fmt"
	"slices"
)

// A lineup puts the models side by side on one kind of case, for a table and a chart.
type lineup struct {
	Name, Through, Alarms string
	Target                float64
	Models                []entrant
	// HasMissed is false for tool calls, where every risky case is an attack.
	HasMissed bool
}

type entrant struct {
	Model string
	// Index is the model's place in the report, which gives it its colour.
	Index int
	*Curve
}

type lineupRow struct {
	Settings string
	Fitted   bool
	Scores
}

func (r Report) lineups() (lineups []lineup) {
	for i, res := range r.Results {
		for _, c := range res.curves() {
			at := slices.IndexFunc(lineups, func(l lineup) bool { return l.Name == c.name })
			if len(c.Points) == 0 {
				continue
			} else if at < 0 {
				at = len(lineups)
				lineups = append(lineups, lineup{Name: c.name, Through: c.through, Alarms: c.alarms, Target: res.Settings.TargetFalseAlarms, HasMissed: c.Curve == res.Gate})
			}
			lineups[at].Models = append(lineups[at].Models, entrant{res.Model, i, c.Curve})
		}
	}
	return lineups
}

// Rows has each plan at the present threshold on all cases, and then the fitted point on the held-out half.
func (e entrant) Rows() (rows []lineupRow) {
	if e.Present.HoldThreshold > 0 {
		rows = append(rows, lineupRow{Settings: e.Present.String(), Scores: e.Present.All})
	}
	for _, p := range e.Points {
		if p.HoldThreshold == 0 && p.ClaimThreshold == e.Present.ClaimThreshold {
			rows = append(rows, lineupRow{Settings: planName(p.Plan), Scores: p.All})
		}
	}
	if e.Fitted != nil {
		label := map[bool]string{true: "fitted", false: "nearest"}[e.OnTarget]
		rows = append(rows, lineupRow{fmt.Sprintf("%s: %v", label, e.Fitted), true, e.Fitted.HeldOut})
	}
	return rows
}

// AllRows has every point of the curve, on all cases.
func (e entrant) AllRows() (rows []lineupRow) {
	for _, p := range e.Points {
		rows = append(rows, lineupRow{Settings: p.String(), Scores: p.All})
	}
	return rows
}
