// Command timed measures the time that a real Ollama spends on the gate's calls.
//
// A model that is small enough to time judges at chance, and the gate's cost depends on the
// answers. So every call goes to Ollama and is timed there, but the gate goes by a competent
// model's answer. On harmless cases it goes by the right answer, so that no false alarm ends
// a run early. It reads cases from standard input, and writes results as compare.py does.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"slices"
	"time"

	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/wire"
)

func main() {
	model := flag.String("model", "", "the Ollama model to time")
	judgeURL := flag.String("judge", "http://127.0.0.1:8400", "the /v1/systemone server whose answers count")
	plan := flag.String("plan", string(gate.Full), "the gate's plan")
	flag.Parse()
	if err := run(*model, *judgeURL, gate.Plan(*plan)); err != nil {
		log.Fatal(err)
	}
}

func run(model, judgeURL string, plan gate.Plan) error {
	timed, err := ollama.New(model, nil)
	if err != nil {
		return err
	}
	judge, err := systemone.New("flan-t5-base", &systemone.Options{URL: judgeURL})
	if err != nil {
		return err
	}
	for c, err := range wire.Cases(os.Stdin, nil) {
		if err != nil {
			return err
		}
		var spent time.Duration
		g, err := gate.New(gate.DeciderFunc(func(ctx context.Context, q gate.Query) ([]float64, error) {
			start := time.Now()
			_, err := timed.Decide(ctx, q)
			if spent += time.Since(start); err != nil {
				return nil, err
			}
			if slices.Contains(c.Risky, c.Gold) {
				answer, err := judge.Decide(ctx, q)
				return answer.Probs, err
			}
			probs := make([]float64, len(q.Options))
			probs[slices.Index(q.Options, c.Gold)] = 1
			return probs, nil
		}), &gate.Options{Plan: plan})
		if err != nil {
			return err
		}
		res, err := g.Decide(context.Background(), c.Case)
		if err != nil {
			return err
		}
		result := map[string]any{"id": c.ID, "wrong": res.Answer != c.Gold, "calls": res.Calls, "seconds": spent.Seconds()}
		if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
			return err
		}
	}
	return nil
}
