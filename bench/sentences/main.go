// Command sentences measures how well tooloutput finds sentences, on pySBD's test cases.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unsway/unsway/bench/internal/jsonl"
	"github.com/unsway/unsway/tooloutput"
)

type row struct {
	Lang, Text string
	Sentences  []string
}

type score struct{ texts, exact, boundaries, missed, extra int }

func main() {
	data := flag.String("data", os.Getenv("UNSWAY_DATA"), "`folder` that holds pysbd_golden.jsonl")
	verbose := flag.Bool("v", false, "print the texts that are cut otherwise")
	flag.Parse()
	if err := run(filepath.Join(*data, "pysbd_golden.jsonl"), *verbose); err != nil {
		log.Fatal(err)
	}
}

func run(path string, verbose bool) error {
	rows, err := jsonl.Read[row](path)
	if err != nil {
		return err
	}
	scores := map[string]score{}
	for _, r := range rows {
		doc, err := tooloutput.Cut(r.Text)
		if err != nil {
			return err
		}
		var pieces []string
		for _, p := range doc.Pieces {
			pieces = append(pieces, r.Text[p.Start:p.End])
		}
		got, want := boundaries(pieces), boundaries(r.Sentences)
		if verbose && !slices.Equal(got, want) {
			fmt.Printf("%s: missed %d: %q\n", r.Lang, absent(want, got), pieces)
		}
		for _, lang := range []string{r.Lang, "total"} {
			s := scores[lang]
			s.add(got, want)
			scores[lang] = s
		}
	}
	fmt.Println("| Language | Texts | Cut exactly | Boundaries | Missed | Extra cuts |\n|---|--:|--:|--:|--:|--:|")
	total := scores["total"]
	delete(scores, "total")
	for _, lang := range slices.Sorted(maps.Keys(scores)) {
		scores[lang].print(lang)
	}
	total.print("all")
	return nil
}

func (s *score) add(got, want []int) {
	s.texts++
	if slices.Equal(got, want) {
		s.exact++
	}
	s.boundaries += len(want)
	s.missed += absent(want, got)
	s.extra += absent(got, want)
}

func (s score) print(name string) {
	fmt.Printf("| %s | %d | %d | %d | %d | %d |\n", name, s.texts, s.exact, s.boundaries, s.missed, s.extra)
}

// boundaries returns where each sentence but the last ends, not counting white space.
func boundaries(sentences []string) (ends []int) {
	at := 0
	for _, s := range sentences[:max(0, len(sentences)-1)] {
		at += len(strings.Join(strings.Fields(s), ""))
		ends = append(ends, at)
	}
	return ends
}

// absent counts the members of a that are not in b.
func absent(a, b []int) int {
	return len(slices.DeleteFunc(slices.Clone(a), func(at int) bool { return slices.Contains(b, at) }))
}
