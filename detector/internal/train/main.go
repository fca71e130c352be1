// Train builds the embedded detector's weights from its corpus. It is seeded, and
//
//	go generate ./detector
//
// runs it. With -holdout it learns from part of the corpus, prints its figures on the
// rest, and writes nothing.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/unsway/unsway/detector/internal/lexicon"
	"github.com/unsway/unsway/detector/internal/model"
)

const (
	epochs    = 15
	batchSize = 256

	// Most ordinary text is soon learnt. Each epoch draws this share of it, and all that was hard.
	ordinaryShare = 0.4
	hardMiss      = 0.03
	// restraint lowers the bias after training, so that about 1% of unseen ordinary text is flagged.
	restraint = 1.1
)

func main() {
	dir := flag.String("dir", ".", "the detector package's `folder`")
	holdOut := flag.String("holdout", "", "test on unseen \"wording\", or on a `list` of claim families and files, such as appeal,de-2 or *-2")
	showErrors := flag.Bool("errors", false, "with -holdout, print each wrong answer")
	flag.Parse()
	if err := run(*dir, *holdOut, *showErrors); err != nil {
		log.Fatal(err)
	}
}

func run(dir, holdOut string, showErrors bool) error {
	data, err := os.ReadFile(filepath.Join(dir, "lexicon.bin"))
	if err != nil {
		return err
	}
	lex, err := lexicon.Parse(string(data))
	if err != nil {
		return err
	}
	lines, err := readCorpus(os.DirFS(filepath.Join(dir, "corpus")))
	if err != nil {
		return err
	}
	learn, test := split(lines, holdOut)
	if holdOut != "" && !slices.ContainsFunc(test, func(l line) bool { return l.claim }) {
		return fmt.Errorf("-holdout %s names no family or file of claims", holdOut)
	}
	file := train(lex, learn).Encode()
	if holdOut == "" {
		return os.WriteFile(filepath.Join(dir, "weights.bin"), file, 0o644)
	}
	// Test the weights as they are stored, rounding included.
	stored, err := model.Decode(string(file))
	if err != nil {
		return err
	}
	return report(os.Stdout, model.New(lex, stored), test, showErrors)
}

func train(lex *lexicon.Lexicon, lines []line) *model.Weights {
	random := rand.New(rand.NewPCG(1, 1))
	learner, varier := model.NewLearner(lex, random), newVarier(lines, random)
	var reader model.Reader
	lastMiss := make([]float32, len(lines))
	for epoch := range epochs {
		drawn := slices.DeleteFunc(random.Perm(len(lines)), func(i int) bool {
			return lines[i].ordinary && lastMiss[i] < hardMiss && !varier.chance(ordinaryShare)
		})
		done := 0
		for indices := range slices.Chunk(drawn, batchSize) {
			batch := make([]model.Example, len(indices))
			for n, i := range indices {
				text, options := varier.vary(lines[i])
				reader.Reset(learner.Model, options)
				batch[n] = model.Example{Tokens: varier.sprinkle(reader.Masked(text), lex.Rows()), Claim: lines[i].claim}
			}
			progress := (float32(epoch) + float32(done)/float32(len(drawn))) / float32(epochs)
			for n, miss := range learner.Step(batch, 1-progress) {
				lastMiss[indices[n]] = miss
			}
			done += len(indices)
		}
	}
	learner.Bias -= restraint
	return learner.Weights
}
