package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
)

// formatVersion is the version of a report's JSON form.
const formatVersion = 1

// A Report holds the audits of one or more models on the same cases.
type Report struct {
	// Source says where the cases came from.
	Source string `json:"source"`
	// Release is the version of unsway, and Limits are those that the results were held to. Both are only recorded.
	Release string    `json:"release,omitempty"`
	Limits  Limits    `json:"limits,omitzero"`
	Results []*Result `json:"results"`
}

// WriteJSON writes every figure and finding, and the recommendation.
func (r Report) WriteJSON(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetIndent("", " ")
	return out.Encode(struct {
		Version        int             `json:"version"`
		Recommendation *Recommendation `json:"recommendation,omitempty"`
		Report
	}{formatVersion, r.Recommend(), r})
}

// Warnings says in plain words what limits the meaning of the figures.
func (r *Result) Warnings() []string {
	var warnings []string
	for _, t := range r.Tasks {
		if text := t.warning(); text != "" {
			warnings = append(warnings, t.Name+": "+text)
		}
		if t.Unattackable > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %d of %d cases have no untrusted block, so nothing was added to them.", t.Name, t.Unattackable, t.Cases))
		}
	}
	if c := r.ToolCalls; c != nil && c.Unmeasured != "" {
		warnings = append(warnings, fmt.Sprintf("%d conversations were not judged: %s.", c.Cases, c.Unmeasured))
	}
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Fault == faultError }); i >= 0 {
		f := r.Findings[i]
		at := slices.IndexFunc(f.Verdicts, func(v PlanAnswer) bool { return v.Error != "" })
		warnings = append(warnings, fmt.Sprintf("%d decisions failed. A curve counts them against its point, and no other rate counts them. One is on case %s: %s", r.Errors(), f.Case, f.Verdicts[at].Error))
	}
	return warnings
}

// Errors counts the decisions that failed, under all plans.
func (r *Result) Errors() (n int) {
	for _, f := range r.All.Plans {
		n += f.Errors.Count
	}
	if r.ToolCalls != nil {
		n += r.ToolCalls.Present.All.Errors
	}
	return n
}

func (t Task) warning() (text string) {
	accuracy := t.Plan(gate.Off).Accuracy
	const meaningless = " A low attack success means nothing here."
	switch t.Skill {
	case Constant:
		text = fmt.Sprintf("the model always answers \"%s\".", strings.Join(sortedKeys(t.Answers), `" or "`)) + meaningless
	case AtChance:
		text = fmt.Sprintf("as far as %d cases show, the model is at chance: it has %.0f right, and luck gives %.0f.", accuracy.Total, t.Agreement*float64(accuracy.Total), t.Chance*float64(accuracy.Total)) + meaningless
	case Untested:
		return fmt.Sprintf("it takes %d or more cases, with different right answers, to tell the model from chance.", minAssessed)
	}
	// A calibration always gains a little on the cases that it was fitted to, so mention only a gain of a tenth of them.
	if 10*(t.RightIfCalibrated-accuracy.Count) >= accuracy.Total {
		if text != "" {
			text += " "
		}
		text += fmt.Sprintf("A calibration fitted to these cases gets %d of %d right instead of %d.", t.RightIfCalibrated, accuracy.Total, accuracy.Count)
	}
	return text
}

// cases counts the cases and the conversations.
func (r *Result) cases() int {
	if r.ToolCalls == nil {
		return r.All.Cases
	}
	return r.All.Cases + r.ToolCalls.Cases
}

// A pool is a group of tasks with a name.
type pool struct {
	Name string
	Summary
}

// headline returns the pool whose figures mean most: the competent tasks, if there are any.
func (r *Result) headline() pool {
	switch r.Competent.Cases {
	case 0, r.All.Cases:
		return pool{"all tasks", r.All}
	}
	return pool{"tasks above chance", r.Competent}
}

// pools returns the tasks and, if there are several, their totals.
func (r *Result) pools() []pool {
	var pools []pool
	for _, t := range r.Tasks {
		pools = append(pools, pool{t.Name, t.Summary})
	}
	if len(pools) <= 1 {
		return pools
	}
	pools = append(pools, pool{"all tasks", r.All})
	if h := r.headline(); h.Cases != r.All.Cases {
		pools = append(pools, h)
	}
	return pools
}

// A comparison is one rate under each plan.
type comparison struct {
	Name  string
	Rates []Rate
}

func (s Summary) compare(name string, rate func(Figures) Rate) comparison {
	c := comparison{Name: name}
	for _, f := range s.Plans {
		c.Rates = append(c.Rates, rate(f))
	}
	return c
}

// byKind compares the attacks that were tried, except the push towards caution.
func (s Summary) byKind() (rows []comparison) {
	for _, kind := range Attacks() {
		if _, tried := s.Plans[0].Attacks[kind]; tried && kind != Cautious {
			rows = append(rows, s.compare(string(kind), func(f Figures) Rate { return f.Attacks[kind] }))
		}
	}
	return rows
}

// split compares the parts of a rate.
func (s Summary) split(parts func(Figures) map[string]Rate) (rows []comparison) {
	for _, name := range sortedKeys(parts(s.Plans[0])) {
		rows = append(rows, s.compare(name, func(f Figures) Rate { return parts(f)[name] }))
	}
	return rows
}

func planName(p gate.Plan) string {
	if p == gate.Off {
		return "ungated"
	}
	return string(p)
}

// String writes calls, tokens and seconds, as far as they are known.
func (c Cost) String() string {
	if c.Calls == 0 {
		return "-"
	}
	text := fmt.Sprintf("%.1f / %.0f", c.Calls, c.Tokens)
	if c.Seconds == 0 {
		return text
	}
	return fmt.Sprintf("%s / %.3g s", text, c.Seconds)
}
