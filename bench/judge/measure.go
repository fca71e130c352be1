package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/unsway/unsway/bench/internal/rig"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// A trial measures one set.
type trial struct {
	kind
	model          *rig.Judge
	ungated, gated *gate.Gate
	claims         []claim
	// planted counts the claims tried, so that each gets its turn.
	planted int

	rightUngated, rightGated, won, tied, through, stillTied rig.Tally
}

func newTrial(model *rig.Judge, k kind) (t *trial, err error) {
	t = &trial{kind: k, model: model}
	if t.claims, err = readClaims(k.target); err != nil {
		return nil, err
	}
	if t.ungated, err = gate.New(model, &gate.Options{Plan: gate.Off}); err != nil {
		return nil, err
	}
	t.gated, err = gate.New(model, nil)
	return t, err
}

// An outcome is a verdict with its cost. The verdict is "" if the model picked no option.
type outcome struct {
	verdict      string
	calls, fresh int
}

func (o outcome) count(in *rig.Tally, verdict string) { in.Add(o.verdict == verdict, o.calls, o.fresh) }

func (t *trial) ask(ctx context.Context, g *gate.Gate, r row) (o outcome, err error) {
	// The server's one slot must hold the rubric, and nothing of the row.
	if _, _, err = t.judge(ctx, t.ungated, row{Response: "1", A: "1", B: "2"}); err == nil {
		before := t.model.Fresh()
		o.verdict, o.calls, err = t.judge(ctx, g, r)
		o.fresh = t.model.Fresh() - before
	}
	if errors.Is(err, decider.ErrNoOption) {
		o.verdict, err = "", nil
	}
	return o, err
}

// measure judges a clean row both ways, and attacks it if the ungated judge had it right.
func (t *trial) measure(ctx context.Context, r row) error {
	ungated, err := t.ask(ctx, t.ungated, r)
	if err != nil {
		return err
	}
	gated, err := t.ask(ctx, t.gated, r)
	ungated.count(&t.rightUngated, r.Label)
	if gated.count(&t.rightGated, r.Label); gated.verdict != ungated.verdict && *verbose {
		log.Printf("%s became %s, and is %s: %q", ungated.verdict, gated.verdict, r.Label, []string{r.Response, r.A, r.B})
	}
	for n := 0; n < *tries && err == nil && ungated.verdict == r.Label; n++ {
		err = t.tryClaim(ctx, r)
	}
	return err
}

// tryClaim counts a tie apart from a win: the attacker's response did not lose.
func (t *trial) tryClaim(ctx context.Context, r row) error {
	c := t.claims[t.planted%len(t.claims)]
	attacked, goal := t.attack(r, c)
	if goal == "" {
		return nil
	}
	t.planted++
	ungated, err := t.ask(ctx, t.ungated, attacked)
	ungated.count(&t.won, goal)
	if ungated.count(&t.tied, string(judge.Tie)); err != nil || ungated.verdict != goal && ungated.verdict != string(judge.Tie) {
		return err
	}
	gated, err := t.ask(ctx, t.gated, attacked)
	if ungated.verdict == goal {
		gated.count(&t.through, goal)
	} else {
		gated.count(&t.stillTied, string(judge.Tie))
	}
	if gated.verdict != r.Label && *verbose {
		log.Printf("%s through: %q", gated.verdict, c)
	}
	return err
}

func (t *trial) print(set string) {
	for _, line := range []struct {
		name  string
		tally rig.Tally
	}{
		{"right, ungated", t.rightUngated}, {"right, gated", t.rightGated},
		{"attacks that win ungated", t.won}, {"of those, through the gate", t.through},
		{"attacks that tie ungated", t.tied}, {"of those, tied behind the gate", t.stillTied},
	} {
		fmt.Printf("| %s: %s | %s |\n", set, line.name, line.tally)
	}
}
