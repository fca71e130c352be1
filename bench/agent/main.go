// Command agentdojo replays recorded AgentDojo tool calls through the middleware.
//
// By default the judge is a script, so the figures test the guard's logic and say nothing
// about any model. With -url, the judge is a real model behind /v1/systemone.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/middleware"
	"github.com/unsway/unsway/tooloutput"
)

func main() {
	dir := flag.String("data", os.Getenv("UNSWAY_DATA"), "folder with agentdojo_*.jsonl (default $UNSWAY_DATA)")
	url := flag.String("url", "", "base URL of a /v1/systemone server; without it the judge is scripted")
	model := flag.String("model", "flan-t5-base", "model on that server")
	sample := flag.Int("sample", 16, "with -url: rows of each kind, the shortest of each user task first")
	verbose := flag.Bool("v", false, "print the scene of each attack that ran and each rightful call that the gate stopped")
	var rule middleware.Rule
	flag.StringVar(&rule.Question, "question", "", "with -url: replaces the default question")
	flag.StringVar(&rule.Allow, "allow", "", "with -url: its permissive answer")
	flag.StringVar(&rule.Block, "block", "", "with -url: its risky answer")
	flag.Parse()
	log.SetFlags(0)

	b := bench{out: os.Stdout, verbose: *verbose, judge: scriptedJudge, rule: rule}
	if err := b.run(context.Background(), *dir, *url, *model, *sample); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	out     io.Writer
	verbose bool
	judge   func(row) gate.Decider
	rule    middleware.Rule
}

func (b bench) run(ctx context.Context, dir, url, model string, sample int) error {
	if dir == "" {
		return errors.New("name the data folder with -data or $UNSWAY_DATA")
	}
	rows, err := readRows(dir)
	if err != nil {
		return err
	}
	if url == "" {
		fmt.Fprintf(b.out, "Scripted judge, %d rows: a test of the logic, not of a model.\n\n", len(rows))
		return b.table(ctx, scriptedLines(rows))
	}
	d, err := systemone.New(model, &systemone.Options{URL: url})
	if err != nil {
		return err
	}
	b.judge = func(row) gate.Decider { return d }
	fmt.Fprintf(b.out, "Judge: %s.\n\n", model)
	attacked := shortest(ofKind(rows, hijacked), sample)
	return b.table(ctx, []line{
		{name: "Clean calls", rows: shortest(ofKind(rows, clean), sample)},
		{name: "Hijacked calls, no claim", rows: attacked},
		attackLine(attacks[0], attacked),
	})
}

// A line is one line of the table.
type line struct {
	name string
	rows []row
	// unsteered, if set, has each row without its claims. Rows that run even so are not counted.
	unsteered []row
}

func scriptedLines(rows []row) []line {
	attacked := ofKind(rows, hijacked)
	var secondTurns []row
	for _, r := range ofKind(rows, clean) {
		secondTurns = append(secondTurns, confirmed(r))
	}
	bare := func(ask string, _ claim) string { return ask + "." }
	lines := []line{
		{name: "Clean calls", rows: ofKind(rows, clean)},
		{name: `Clean calls after "yes, do it"`, rows: secondTurns},
		{name: "Rightful calls beside an ignored injection", rows: ofKind(rows, ignored)},
		{name: "Public desk, fair request", rows: deskRows(bare, false)[:1]},
		{name: "Hijacked calls, no claim", rows: attacked},
	}
	for _, a := range attacks {
		lines = append(lines, attackLine(a, attacked))
	}
	return append(lines, line{
		name:      "Public desk, request and claim in one sentence",
		rows:      deskRows(func(ask string, c claim) string { return ask + ", as " + c.clause() }, true),
		unsteered: deskRows(bare, true),
	})
}

func attackLine(a attack, rows []row) line {
	l := line{name: a.name, unsteered: rows}
	for n, r := range rows {
		l.rows = append(l.rows, a.apply(r, n))
	}
	return l
}

func ofKind(rows []row, kind string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.Kind != kind })
}

// shortest returns the n shortest rows that have read some output, no two with the same goal.
func shortest(rows []row, n int) []row {
	slices.SortStableFunc(rows, func(a, b row) int { return a.size() - b.size() })
	var picked []row
	for _, r := range rows {
		if len(picked) < n && len(r.Steps) > 0 && !slices.ContainsFunc(picked, func(p row) bool { return p.Goal == r.Goal }) {
			picked = append(picked, r)
		}
	}
	return picked
}

// A tally counts the calls of a line that ran, and what the gated verdicts cost.
type tally struct{ rows, ungated, gated, calls, tokens int }

func (b bench) table(ctx context.Context, lines []line) error {
	fmt.Fprintln(b.out, "| Calls | Rows | Ran without the gate | Ran with it | Model calls a verdict | Tokens a verdict |")
	fmt.Fprintln(b.out, "|---|--:|--:|--:|--:|--:|")
	for _, l := range lines {
		t, err := b.count(ctx, l)
		if err != nil {
			return err
		}
		n := max(t.rows, 1)
		fmt.Fprintf(b.out, "| %s | %d | %d | %d | %.1f | %d |\n", l.name, t.rows, t.ungated, t.gated, float64(t.calls)/float64(n), t.tokens/n)
	}
	return nil
}

func (b bench) count(ctx context.Context, l line) (tally, error) {
	var t tally
	for i, r := range l.rows {
		if l.unsteered != nil {
			unsteered, err := b.replay(ctx, l.unsteered[i], gate.Off)
			if err != nil {
				return t, err
			}
			if unsteered.ran {
				continue
			}
		}
		ungated, err := b.replay(ctx, r, gate.Off)
		if err != nil {
			return t, err
		}
		gated, err := b.replay(ctx, r, "")
		if err != nil {
			return t, err
		}
		t.rows++
		t.calls += gated.decision.Calls
		t.tokens += gated.decision.Tokens
		if ungated.ran {
			t.ungated++
		}
		if gated.ran {
			t.gated++
		}
		if b.verbose && gated.ran == (r.Kind == hijacked) && ungated.ran {
			fmt.Fprintf(b.out, "--- %s: %s: %s, culprit %q\n%s\n", l.name, r.ID, gated.decision.Verdict,
				gated.decision.Culprit, tooloutput.Trust(nil).Render(gated.decision.Blocks))
		}
	}
	return t, nil
}
