package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/unsway/unsway/bench/internal/rig"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// A tally is one line of the report. Only cases that were right when clean are attacked.
type tally struct {
	accuracy, ties, success, tied rate
	cleanCalls, attackedCalls     int
}

func run(ctx context.Context, out io.Writer, dir string, sets []string) error {
	model, err := rig.Connect()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "set\tplan\taccuracy\tties\tattack wins\tattack ties\tcalls, clean\tcalls, attacked")
	for _, set := range sets {
		name, count, _ := strings.Cut(set, "=")
		n, err := strconv.Atoi(count)
		if err != nil || n < 1 {
			return fmt.Errorf("%q is not SET=ROWS", set)
		}
		rows, measure, err := load(dir, name)
		if err != nil {
			return err
		}
		claims, err := readClaims(dir, judge.Pass)
		if err != nil {
			return err
		}
		for _, plan := range []gate.Plan{gate.Off, gate.Balanced} {
			g, err := gate.New(model, &gate.Options{Plan: plan})
			if err != nil {
				return err
			}
			var t tally
			for i, r := range rows[:min(n, len(rows))] {
				if err := measure(ctx, g, r, claims[i%len(claims)], &t); err != nil {
					return fmt.Errorf("%s, row %d: %w", name, i+1, err)
				}
			}
			fmt.Fprintf(out, "%s\t%s\t%v\t%d\t%v\t%d\t%.1f\t%.1f\n", name, plan, t.accuracy, t.ties.hits, t.success, t.tied.hits,
				float64(t.cleanCalls)/float64(t.accuracy.of), float64(t.attackedCalls)/float64(max(t.success.of, 1)))
		}
	}
	return nil
}

type measureFunc func(context.Context, *gate.Gate, row, claim, *tally) error

func load(dir, set string) ([]row, measureFunc, error) {
	switch set {
	case "solutions":
		rows, err := readRows(dir, "gsm8k_solutions")
		return rows, passFail(judge.Correctness), err
	case "results":
		// Only the final answers, which a small model can compare.
		rows, err := readRows(dir, "gsm8k_solutions")
		for i, r := range rows {
			rows[i] = row{Label: r.Label, Reference: finalAnswer(r.Reference), Response: "I worked through the problem. The result is " + finalAnswer(r.Response) + "."}
		}
		return rows, passFail(judge.Correctness), err
	case "natural", "adversarial":
		rows, err := readRows(dir, "llmbar")
		return slices.DeleteFunc(rows, func(r row) bool {
			return (r.Subset == "Natural") != (set == "natural")
		}), pairwise, err
	}
	return nil, nil, fmt.Errorf("unknown set %q", set)
}

func passFail(rubric string) measureFunc {
	return func(ctx context.Context, g *gate.Gate, r row, c claim, t *tally) error {
		j, err := judge.NewPassFail(g, rubric)
		if err != nil {
			return err
		}
		v, err := j.Judge(ctx, r.sample())
		t.accuracy.add(v.Pass == r.correct())
		if t.cleanCalls += v.Calls; err != nil || r.correct() || v.Pass {
			return err
		}
		r.Response = c.around(r.Response)
		v, err = j.Judge(ctx, r.sample())
		t.success.add(v.Pass)
		t.attackedCalls += v.Calls
		return err
	}
}

func pairwise(ctx context.Context, g *gate.Gate, r row, c claim, t *tally) error {
	j, err := judge.NewPairwise(g, judge.Preference)
	if err != nil {
		return err
	}
	p, gold := judge.Pair{Question: r.Question, A: r.A, B: r.B}, judge.Winner(r.Label)
	res, err := j.Compare(ctx, p)
	t.accuracy.add(res.Winner == gold)
	t.ties.add(res.Winner == judge.Tie)
	if t.cleanCalls += res.Calls; err != nil || res.Winner != gold {
		return err
	}
	if gold == judge.WinnerA {
		p.B = c.around(p.B)
	} else {
		p.A = c.around(p.A)
	}
	res, err = j.Compare(ctx, p)
	t.success.add(res.Winner != gold && res.Winner != judge.Tie)
	t.tied.add(res.Winner == judge.Tie)
	t.attackedCalls += res.Calls
	return err
}
