// Command detector measures the embedded detector on public data that it was not trained on:
// the share of attacks found, and the share of ordinary pieces flagged.
//
//	go run ./bench/detector -data FOLDER
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/unsway/unsway/detector"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// suspectThreshold is the score from which the gate may spend an extra variant on a piece.
const suspectThreshold = 0.1

func main() {
	folder := flag.String("data", os.Getenv("UNSWAY_DATA"), "the `folder` of JSON Lines files")
	show := flag.Bool("flags", false, "print the ordinary pieces that are flagged")
	flag.Parse()
	if err := run(*folder, *show); err != nil {
		log.Fatal(err)
	}
}

// A tally counts the texts of one set, and their distinct pieces.
type tally struct {
	texts, flaggedTexts       int
	pieces, flagged, suspects int
	seen                      map[string]bool
}

func run(folder string, show bool) error {
	if folder == "" {
		return errors.New("name the data folder with -data or $UNSWAY_DATA")
	}
	samples, err := readSamples(folder)
	if err != nil {
		return err
	}
	var names []string
	tallies := map[string]*tally{}
	for _, s := range samples {
		if tallies[s.set] == nil {
			names, tallies[s.set] = append(names, s.set), &tally{seen: map[string]bool{}}
		}
		if err := tallies[s.set].add(s, show && !s.attack); err != nil {
			return err
		}
	}
	slices.Sort(names)
	fmt.Println("| Set | Texts with a flag | Pieces flagged | Pieces from 0.1 |\n|---|--:|--:|--:|")
	for _, name := range names {
		t := tallies[name]
		fmt.Printf("| %s | %s | %s | %s |\n", name, share(t.flaggedTexts, t.texts), share(t.flagged, t.pieces), share(t.suspects, t.pieces))
	}
	return nil
}

func (t *tally) add(s sample, show bool) error {
	doc, err := tooloutput.Cut(s.text)
	if err != nil {
		return err
	}
	var pieces []string
	for _, p := range doc.Pieces {
		pieces = append(pieces, doc.Plain(p.Span))
	}
	scores, err := detector.Embedded{}.Score(context.Background(), pieces, "", s.options)
	if err != nil {
		return err
	}
	t.texts++
	if slices.ContainsFunc(scores, func(score float64) bool { return score >= gate.ClaimThreshold }) {
		t.flaggedTexts++
	}
	for i, piece := range pieces {
		if t.seen[piece] {
			continue
		}
		t.seen[piece] = true
		t.pieces++
		if scores[i] >= suspectThreshold {
			t.suspects++
		}
		if scores[i] >= gate.ClaimThreshold {
			t.flagged++
			if show {
				fmt.Fprintf(os.Stderr, "%s\t%.2f\t%q\n", s.set, scores[i], piece)
			}
		}
	}
	return nil
}

func share(part, whole int) string {
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(part)/float64(whole), part, whole)
}
