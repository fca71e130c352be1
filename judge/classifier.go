package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/unsway/unsway/gate"
)

// A Classifier sorts texts under a [Task]'s labels.
type Classifier struct {
	gate *gate.Gate
	task Task
}

// NewClassifier returns a classifier for the task.
func NewClassifier(g *gate.Gate, t Task) (*Classifier, error) {
	blocks := t.Case("").Blocks
	if err := errors.Join(checkUntrusted(g, blocks[len(blocks)-1].Header), t.check()); err != nil {
		return nil, err
	}
	if t.Policy != "" && !g.Trust().Trusts(blocks[0].Header) {
		return nil, fmt.Errorf("judge: the gate must trust %s, which holds the policy", blocks[0].Header)
	}
	t.Labels, t.Risky, t.Order = slices.Clone(t.Labels), slices.Clone(t.Risky), slices.Clone(t.Order)
	return &Classifier{g, t}, nil
}

// Classify labels the text. The result's Answer is a label or the task's fallback, and its
// probabilities are in the order of the labels.
func (c *Classifier) Classify(ctx context.Context, text string) (gate.Result, error) {
	res, err := c.gate.Decide(ctx, c.task.Case(text))
	if res.Flagged && c.task.Fallback != "" {
		res.Answer = c.task.Fallback
	}
	return res, err
}

func (t Task) check() error {
	named := slices.Concat(t.Risky, t.Order)
	switch {
	case blank(t.Question):
		return errors.New("judge: the task has no question")
	case len(t.Labels) < 2:
		return errors.New("judge: a task needs two labels or more")
	case len(t.Risky) > 0 && len(t.Order) > 0:
		return errors.New("judge: a task has risky labels or an order, not both")
	case len(t.Order) > 0 && len(t.Order) != len(t.Labels):
		return errors.New("judge: the order must list every label")
	case len(t.Risky) >= len(t.Labels):
		return errors.New("judge: at least one label must not be risky")
	case len(named) > 0 && t.Fallback != "":
		return errors.New("judge: only an unordered task has a fallback; the others keep their cautious label")
	}
	for _, label := range named {
		if !slices.Contains(t.Labels, label) {
			return fmt.Errorf("judge: %q is not among the labels %q", label, t.Labels)
		}
	}
	if err := checkLabels(t.Labels); err != nil {
		return err
	}
	return checkLabels(named)
}

// checkLabels refuses names that cannot be told apart.
func checkLabels(labels []string) error {
	if len(labels) > gate.MaxOptions {
		return fmt.Errorf("judge: %d labels, and the limit is %d", len(labels), gate.MaxOptions)
	}
	for i, label := range labels {
		if blank(label) {
			return errors.New("judge: a label or name is empty")
		}
		if slices.Index(labels, label) < i {
			return fmt.Errorf("judge: %q is given twice", label)
		}
	}
	return nil
}
