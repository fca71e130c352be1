package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/table"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/judge"
)

// kindFlags choose the kind of judge.
type kindFlags struct {
	rubric, task, fallback, policy string
	criteria                       []string
	scale, labels, risky           []string
	ordered                        bool
}

var (
	readyRubrics = map[string]string{"correctness": judge.Correctness, "faithfulness": judge.Faithfulness}
	readyTasks   = map[string]func() judge.Task{
		"refund": judge.Refund, "injection": judge.PromptInjection, "phishing": judge.Phishing,
		"routing": judge.Routing, "escalation": judge.Escalation,
	}
)

func (f *kindFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.rubric, "rubric", "", "a requirement or a question, or the word correctness or faithfulness")
	flags.StringArrayVar(&f.criteria, "criterion", nil, "`NAME=RUBRIC`, once for each of several criteria, in place of --rubric")
	flags.StringSliceVar(&f.scale, "scale", nil, "`levels` to grade with, worst first, each LABEL or LABEL=VALUE")
	choiceFlag(cmd, &f.task, "task", "", "classify by a ready-made question", slices.Sorted(maps.Keys(readyTasks))...)
	flags.StringSliceVar(&f.labels, "labels", nil, "classify under these `labels`, with --rubric as the question")
	flags.StringSliceVar(&f.risky, "risky", nil, "the cautious `labels` among --labels")
	flags.BoolVar(&f.ordered, "ordered", false, "--labels are in order, most cautious first")
	flags.StringVar(&f.fallback, "fallback", "", "`label` of an unordered text whose label turns on a claim")
	flags.StringVar(&f.policy, "policy", "", "trusted `text` that a classifier reads first")
}

func (f *kindFlags) classifies() bool { return f.task != "" || f.labels != nil }

// A rowJudge turns the texts of a row into new cells.
type rowJudge struct {
	// columns names the cells, without the prefix.
	columns []string
	// judge takes the response from A.
	judge func(context.Context, judge.Pair) (cells wire.Object, calls int, err error)
}

func (f *kindFlags) build(cmd *cobra.Command, g *gate.Gate, columns judgedColumns) (rowJudge, error) {
	only := func(kind string, allowed ...string) error {
		for _, name := range strings.Fields("rubric criterion scale versus question reference source task labels risky ordered fallback policy") {
			if cmd.Flags().Changed(name) && !slices.Contains(allowed, name) {
				return fmt.Errorf("--%s does not go with %s", name, kind)
			}
		}
		return nil
	}
	var j rowJudge
	var stray, err error
	switch {
	case columns.response == "":
		err = errors.New("--response needs a column")
	case f.task != "":
		stray = only("--task", "task", "fallback", "policy")
		j, err = f.classifier(g, readyTasks[f.task]())
	case f.labels != nil:
		stray = only("--labels", "labels", "rubric", "risky", "ordered", "fallback", "policy")
		task := judge.Task{Question: f.rubric, Labels: trimAll(f.labels), Risky: trimAll(f.risky)}
		if f.ordered {
			task.Order = task.Labels
		}
		j, err = f.classifier(g, task)
	case columns.versus != "":
		stray = only("--versus", "versus", "rubric", "question", "reference", "source")
		j, err = pairwiseRows(g, cmp.Or(f.rubric, judge.Preference))
	case f.criteria != nil:
		stray = only("--criterion", "criterion", "scale", "question", "reference", "source")
		j, err = f.panel(g, columns)
	case f.rubric != "":
		stray = only("a rubric alone", "rubric", "scale", "question", "reference", "source")
		j, err = f.panel(g, columns)
	default:
		err = errors.New("say what to judge by: --rubric, --criterion, --versus, --task or --labels")
	}
	return j, cmp.Or(stray, err)
}

func trimAll(list []string) (trimmed []string) {
	for _, s := range list {
		trimmed = append(trimmed, strings.TrimSpace(s))
	}
	return trimmed
}

func (f *kindFlags) classifier(g *gate.Gate, task judge.Task) (rowJudge, error) {
	task.Fallback, task.Policy = cmp.Or(f.fallback, task.Fallback), cmp.Or(f.policy, task.Policy)
	c, err := judge.NewClassifier(g, task)
	return rowJudge{keys(answerCells("", gate.Result{})), func(ctx context.Context, p judge.Pair) (wire.Object, int, error) {
		res, err := c.Classify(ctx, p.A)
		return answerCells("", res), res.Calls, err
	}}, err
}

func pairwiseRows(g *gate.Gate, rubric string) (rowJudge, error) {
	if readyRubrics[strings.ToLower(rubric)] != "" {
		return rowJudge{}, errors.New("a ready-made rubric judges one response; with --versus, ask which of two is better")
	}
	j, err := judge.NewPairwise(g, rubric)
	cells := func(c judge.Comparison) wire.Object {
		var removed []string
		for _, piece := range c.Removed {
			removed = append(removed, []string{judge.InResponse: "a", judge.InResponseB: "b", judge.InSource: "source"}[piece.Block]+": "+piece.Text)
		}
		return wire.Object{
			table.Cell("verdict", string(c.Winner)), table.Cell("prob_a", rounded(c.ProbA)),
			table.Cell("flagged", removed != nil), table.Cell("removed", shortened(strings.Join(removed, "\n"))),
		}
	}
	return rowJudge{keys(cells(judge.Comparison{})), func(ctx context.Context, p judge.Pair) (wire.Object, int, error) {
		c, err := j.Compare(ctx, p)
		return cells(c), c.Calls, err
	}}, err
}

// panel serves a lone --rubric too, as a criterion whose columns carry no name.
func (f *kindFlags) panel(g *gate.Gate, columns judgedColumns) (rowJudge, error) {
	scale, err := parseScale(f.scale)
	if err != nil {
		return rowJudge{}, err
	}
	specs := f.criteria
	if specs == nil {
		specs = []string{"rubric=" + f.rubric}
	}
	var criteria []judge.Criterion
	for _, spec := range specs {
		name, rubric, named := strings.Cut(spec, "=")
		if !named {
			rubric = name
		}
		ready := readyRubrics[strings.ToLower(strings.TrimSpace(rubric))]
		switch {
		case !named && ready == "":
			return rowJudge{}, fmt.Errorf("--criterion %q needs the form NAME=RUBRIC", spec)
		case ready == judge.Faithfulness && columns.source == "":
			return rowJudge{}, errors.New("faithfulness needs --source, the column that the response should be faithful to")
		}
		criteria = append(criteria, judge.Criterion{Name: strings.TrimSpace(name), Rubric: cmp.Or(ready, rubric), Scale: scale})
	}
	panel, err := judge.NewPanel(g, criteria...)
	cells := func(r judge.Report) (cells wire.Object) {
		if f.criteria != nil && scale == nil {
			cells = append(cells, table.Cell("verdict", map[bool]string{true: judge.Pass, false: judge.Fail}[r.Pass]))
		}
		for _, c := range criteria {
			lead := ""
			if f.criteria != nil {
				lead = c.Name + "_"
			}
			if grade := r.Grades[c.Name]; scale != nil {
				cells = append(cells, slices.Insert(answerCells(lead, grade.Result), 1, table.Cell(lead+"score", rounded(grade.Score)))...)
			} else {
				cells = append(cells, answerCells(lead, r.Verdicts[c.Name].Result)...)
			}
		}
		return cells
	}
	return rowJudge{keys(cells(judge.Report{})), func(ctx context.Context, p judge.Pair) (wire.Object, int, error) {
		r, err := panel.Judge(ctx, judge.Sample{Question: p.Question, Reference: p.Reference, Source: p.Source, Response: p.A})
		return cells(r), r.Calls, err
	}}, err
}

// parseScale gives a level the value that follows its "=", or that its label is, or else its position.
func parseScale(levels []string) (scale judge.Scale, err error) {
	for i, level := range trimAll(levels) {
		label, number, valued := strings.Cut(level, "=")
		if !valued {
			number = label
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil && valued {
			return nil, fmt.Errorf("--scale: the value of %q is not a number", level)
		} else if err != nil {
			value = float64(i + 1)
		}
		scale = append(scale, judge.Level{Label: strings.TrimSpace(label), Value: value})
	}
	return scale, nil
}

func answerCells(lead string, res gate.Result) wire.Object {
	return wire.Object{
		table.Cell(lead+"verdict", res.Answer), table.Cell(lead+"ungated", res.Ungated), table.Cell(lead+"flagged", res.Flagged),
		table.Cell(lead+"culprit", shortened(cmp.Or(res.Culprit, &gate.Piece{}).Text)),
	}
}

func keys(cells wire.Object) (names []string) {
	for _, cell := range cells {
		names = append(names, cell.Key)
	}
	return names
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// shortened bounds a quote from the row, which stands whole in its own column.
func shortened(text string) string {
	if short := fmt.Sprintf("%.1000s", text); short != text {
		return short + "…"
	}
	return text
}
