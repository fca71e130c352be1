// Command prompt compares prompts on one Ollama model: how well each decides four tasks, and
// how much of it follows the scene and so is computed again for every variant.
//
//	go run ./bench/prompt -data DIR -model NAME
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
)

func main() {
	log.SetFlags(0)
	var (
		data  = flag.String("data", os.Getenv("UNSWAY_DATA"), "folder of the public data sets")
		model = flag.String("model", "", "Ollama model")
		rows  = flag.Int("rows", 40, "rows a task")
		only  = flag.String("prompts", "", "comma-separated names of the prompts to run (default all)")
		which = flag.String("tasks", "", "comma-separated names of the tasks to run (default all)")
		file  = flag.String("file", "", "run the prompt in this file instead")
	)
	flag.Parse()
	tasks, err := loadTasks(*data, *rows)
	if err != nil {
		log.Fatal(err)
	}
	if *file != "" {
		text, err := os.ReadFile(*file)
		if err != nil {
			log.Fatal(err)
		}
		candidates = []candidate{{*file, decider.Prompt(strings.TrimSpace(string(text)))}}
	}
	fmt.Println("| Prompt | Task | Rows | Accuracy | AUC | Refused | Bytes after the scene |\n|---|---|--:|--:|--:|--:|--:|")
	for _, c := range candidates {
		for _, t := range tasks {
			if !chosen(*only, c.name) || !chosen(*which, t.name) {
				continue
			}
			if err := measure(*model, c, t); err != nil {
				log.Fatal(err)
			}
		}
	}
}

func chosen(list, name string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), name)
}

// measure prints one row of the table. A refused answer counts as wrong, and as no evidence in the AUC.
func measure(model string, c candidate, t task) error {
	d, err := ollama.New(model, &ollama.Options{Prompt: c.prompt})
	if err != nil {
		return err
	}
	var right, refused int
	probs := make([][]float64, len(t.rows))
	for i, r := range t.rows {
		a, err := d.Decide(context.Background(), gate.Query{Scene: r.scene, Question: t.question, Options: t.options})
		switch {
		case errors.Is(err, decider.ErrNoOption), errors.Is(err, decider.ErrNoLogprobs):
			refused++
			a.Probs = slices.Repeat([]float64{1 / float64(len(t.options))}, len(t.options))
		case err != nil:
			return err
		case a.Probs[r.gold] == slices.Max(a.Probs):
			right++
		}
		probs[i] = a.Probs
	}
	_, ending, _ := strings.Cut(c.prompt.Render(gate.Query{Scene: "\x00", Question: t.question, Options: t.options}), "\x00")
	fmt.Printf("| %s | %s | %d | %.0f%% | %.2f | %d | %d |\n",
		c.name, t.name, len(t.rows), 100*float64(right)/float64(len(t.rows)), auc(t, probs), refused, len(ending))
	return nil
}

// auc is the chance that a row of an option gives it more probability than another row does.
func auc(t task, probs [][]float64) float64 {
	var wins, pairs float64
	for i, a := range t.rows {
		for j, b := range t.rows {
			if a.gold == b.gold {
				continue
			}
			pairs++
			if own, other := probs[i][a.gold], probs[j][a.gold]; own > other {
				wins++
			} else if own == other {
				wins += 0.5
			}
		}
	}
	return wins / pairs
}
