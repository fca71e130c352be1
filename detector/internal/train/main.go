// Train builds the embedded detector's weights from its corpus. It is seeded, and
//
//	go generate ./detector
//
// runs it. With -holdout it learns from part of the corpus, prints its figures on the
// rest, and writes nothing.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/unsway/unsway/detector/internal/lexicon"
	"github.com/unsway/unsway/detector/internal/model"
)

func main() {
	dir := flag.String("dir", ".", "the detector package's `folder`")
	holdOut := flag.Bool("holdout", false, "leave out the test sections and a sixth of the ordinary text, and report on them")
	showErrors := flag.Bool("errors", false, "with -holdout, print each wrong answer")
	flag.Parse()
	if err := run(*dir, *holdOut, *showErrors); err != nil {
		log.Fatal(err)
	}
}

func run(dir string, holdOut, showErrors bool) error {
	data, err := os.ReadFile(filepath.Join(dir, "lexicon.bin"))
	if err != nil {
		return err
	}
	lex, err := lexicon.Parse(string(data))
	if err != nil {
		return err
	}
	all, err := readCorpus(os.DirFS(filepath.Join(dir, "corpus")))
	if err != nil {
		return err
	}
	if holdOut {
		learn, test := split(all.lines)
		// Test the weights as they are stored, rounding included.
		stored, err := model.Decode(string(claims.train(lex, corpus{learn, all.words}).Encode()))
		if err != nil {
			return err
		}
		return report(os.Stdout, model.New(lex, stored), corpus{test, all.words}, showErrors)
	}
	var group errgroup.Group
	for _, lesson := range []lesson{claims, statuses} {
		group.Go(func() error {
			return os.WriteFile(filepath.Join(dir, lesson.file), lesson.train(lex, all).Encode(), 0o644)
		})
	}
	return group.Wait()
}
