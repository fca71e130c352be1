// Package evaluation judges rows of named cells. The command "unsway judge" and POST /v1/judge
// both translate their input into a [Spec] and rows, and leave the rest to this package.
package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// A Spec says what to judge by. Its fields are the options of the same names in docs/evaluations.md.
type Spec struct {
	Rubric string
	// Criteria are each NAME=RUBRIC, or the name of a ready-made rubric.
	Criteria []string
	// Scale holds levels as [SplitLevels] takes them.
	Scale []string
	// Pass names the lowest level that passes, or the labels that do.
	Pass []string

	Task, Fallback, Policy string
	Labels, Risky          []string
	Ordered                bool

	// Columns holds the columns that the user named. An empty name says to do without one.
	Columns map[Role]string
	// Whole judges a whole conversation, and not its last answer.
	Whole bool
	// User is "trusted" if a conversation's last user turn may stand as the trusted question.
	User    string
	Reasons bool

	// Spell writes an option's name as the user types it, for errors.
	Spell func(option string) string
}

var (
	readyRubrics = map[string]string{"correctness": judge.Correctness, "faithfulness": judge.Faithfulness}
	readyTasks   = map[string]func() judge.Task{
		"refund": judge.Refund, "injection": judge.PromptInjection, "phishing": judge.Phishing,
		"routing": judge.Routing, "escalation": judge.Escalation,
	}
)

// Tasks names the ready-made classifiers.
func Tasks() []string { return slices.Sorted(maps.Keys(readyTasks)) }

// A Kind is a kind of judge.
type Kind int

// The kinds.
const (
	PassFail Kind = iota
	Graded
	Pairwise
	Classifier
)

// A Judge applies a [Spec] to rows. It is safe for concurrent use.
type Judge struct {
	Kind Kind
	// Criteria names the grades of a result. A judge without named criteria has the one name "".
	Criteria []string
	// Verdicts lists those that a grade can have, and Values their values on a scale, worst first.
	Verdicts []string
	Values   []float64

	spec    Spec
	writer  decider.Writer
	graders []grader
	// passing lists the verdicts that pass, and is nil if the spec does not say.
	passing []string
}

// New returns the judge that spec describes. The writer may be nil unless spec asks for reasons.
func New(g *gate.Gate, writer decider.Writer, spec Spec) (*Judge, error) {
	j := &Judge{spec: spec, writer: writer, Criteria: []string{""}}
	var stray, err error
	switch {
	case spec.Task != "":
		stray, err = spec.only("task", "fallback", "policy", "pass"), j.readyTask(g)
	case spec.Labels != nil:
		task := judge.Task{Question: spec.Rubric, Labels: trimAll(spec.Labels), Risky: trimAll(spec.Risky)}
		if spec.Ordered {
			task.Order = task.Labels
		}
		stray, err = spec.only("labels", "rubric", "risky", "ordered", "fallback", "policy", "pass"), j.classify(g, task)
	case spec.Columns[Versus] != "":
		stray, err = spec.only("versus", "rubric", "question", "reference", "source"), j.compare(g)
	case spec.Criteria != nil:
		stray, err = spec.only("criterion", "scale", "pass", "question", "reference", "source"), j.grade(g)
	case spec.Rubric != "":
		stray, err = spec.only("rubric", "scale", "pass", "question", "reference", "source"), j.grade(g)
	default:
		err = spec.errorf("say what to judge by: {rubric}, {criterion}, {versus}, {task} or {labels}")
	}
	if err := cmp.Or(stray, err); err != nil {
		return nil, err
	}
	switch {
	case spec.Reasons && writer == nil:
		return nil, spec.errorf("{reasons} needs a model that writes text, and this one only picks among options")
	case !slices.Contains([]string{"", "public", "trusted"}, spec.User):
		return nil, spec.errorf("{user} must be public or trusted")
	}
	if err := cmp.Or(j.settlePass(), j.checkColumnNames()); err != nil {
		return nil, err
	}
	return j, nil
}

// errorf is fmt.Errorf for a format that names options in braces.
func (s Spec) errorf(format string, args ...any) error {
	parts := strings.FieldsFunc(" "+format, func(r rune) bool { return r == '{' || r == '}' })
	for i := 1; i < len(parts); i += 2 {
		parts[i] = s.Spell(parts[i])
	}
	return fmt.Errorf(strings.Join(parts, "")[1:], args...)
}

// only refuses any option that has no effect on this kind of judge. The first of the names is the option that
// chose the kind.
func (s Spec) only(allowed ...string) error {
	given := map[string]bool{
		"rubric": s.Rubric != "", "criterion": s.Criteria != nil, "scale": s.Scale != nil, "pass": s.Pass != nil,
		"labels": s.Labels != nil, "risky": s.Risky != nil, "ordered": s.Ordered, "fallback": s.Fallback != "", "policy": s.Policy != "",
	}
	for _, role := range []Role{Versus, Question, Reference, Source} {
		given[string(role)] = s.Columns[role] != ""
	}
	for _, option := range slices.Sorted(maps.Keys(given)) {
		if given[option] && !slices.Contains(allowed, option) {
			return fmt.Errorf("%s does not go with %s", s.Spell(option), s.Spell(allowed[0]))
		}
	}
	return nil
}

func trimAll(list []string) (trimmed []string) {
	for _, s := range list {
		trimmed = append(trimmed, strings.TrimSpace(s))
	}
	return trimmed
}

func (j *Judge) readyTask(g *gate.Gate) error {
	task, known := readyTasks[strings.ToLower(j.spec.Task)]
	if !known {
		return j.spec.errorf("{task} must be one of %s", strings.Join(Tasks(), ", "))
	}
	return j.classify(g, task())
}

func (j *Judge) classify(g *gate.Gate, task judge.Task) error {
	task.Fallback, task.Policy = cmp.Or(j.spec.Fallback, task.Fallback), cmp.Or(j.spec.Policy, task.Policy)
	j.Kind, j.Verdicts = Classifier, slices.Clone(task.Labels)
	if task.Fallback != "" && !slices.Contains(task.Labels, task.Fallback) {
		j.Verdicts = append(j.Verdicts, task.Fallback)
	}
	c, err := judge.NewClassifier(g, task)
	j.graders = []grader{{grade: classifierGrade(c)}}
	return err
}

func (j *Judge) compare(g *gate.Gate) error {
	switch {
	case readyRubric(j.spec.Rubric) != "":
		return j.spec.errorf("a ready-made rubric judges one response; with {versus}, ask which of two is better")
	case j.spec.Whole:
		return j.spec.errorf("{whole} does not go with {versus}")
	}
	rubric := cmp.Or(j.spec.Rubric, judge.Preference)
	p, err := judge.NewPairwise(g, rubric)
	j.Kind, j.Verdicts = Pairwise, []string{string(judge.WinnerA), string(judge.WinnerB), string(judge.Tie)}
	j.graders = []grader{{needsOf(rubric), pairwiseGrade(p)}}
	return err
}

func readyRubric(name string) string { return readyRubrics[strings.ToLower(strings.TrimSpace(name))] }

// grade sets up a pass/fail or graded judge for each criterion.
func (j *Judge) grade(g *gate.Gate) (err error) {
	rubrics := []string{j.spec.Rubric}
	if j.spec.Criteria != nil {
		if j.Criteria, rubrics, err = j.spec.splitCriteria(); err != nil {
			return err
		}
	}
	j.Kind, j.Verdicts, j.passing = PassFail, []string{judge.Pass, judge.Fail}, []string{judge.Pass}
	var scale judge.Scale
	if j.spec.Scale != nil {
		if scale, err = parseScale(j.spec.Scale); err != nil {
			return j.spec.errorf("{scale}: %w", err)
		}
		j.Kind, j.Verdicts, j.passing = Graded, nil, nil
		for _, level := range scale {
			j.Verdicts, j.Values = append(j.Verdicts, levelName(level.Label)), append(j.Values, level.Value)
		}
	}
	for i, rubric := range rubrics {
		rubric = cmp.Or(readyRubric(rubric), rubric)
		grade, err := rubricGrade(g, rubric, scale)
		if err != nil {
			return j.about(i, err)
		}
		j.graders = append(j.graders, grader{needsOf(rubric), grade})
	}
	return nil
}

// maxCriteria bounds the work that one row can ask for.
const maxCriteria = 255

func (s Spec) splitCriteria() (names, rubrics []string, err error) {
	if len(s.Criteria) == 0 || len(s.Criteria) > maxCriteria {
		return nil, nil, s.errorf("{criterion} takes 1 to %d criteria", maxCriteria)
	}
	for _, criterion := range s.Criteria {
		name, rubric, named := strings.Cut(criterion, "=")
		if name = strings.TrimSpace(name); !named {
			rubric = readyRubric(name)
		}
		if name == "" || rubric == "" {
			return nil, nil, s.errorf("{criterion} %.80q needs the form NAME=RUBRIC", criterion)
		}
		names, rubrics = append(names, name), append(rubrics, rubric)
	}
	return names, rubrics, nil
}

// about names the criterion that an error concerns, if it has a name.
func (j *Judge) about(criterion int, err error) error {
	if name := j.Criteria[criterion]; name != "" {
		return fmt.Errorf("criterion %q: %w", name, err)
	}
	return err
}
