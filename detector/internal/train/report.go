package main

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"text/tabwriter"

	"github.com/unsway/unsway/detector/internal/model"
)

// threshold is the score from which the gate flags a piece.
const threshold = 0.3

type scores []float64

func (s scores) String() string {
	if len(s) == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f%% of %d", s.percentFrom(threshold), len(s))
}

func (s scores) percentFrom(least float64) float64 {
	n := 0
	for _, score := range s {
		if score >= least {
			n++
		}
	}
	return 100 * float64(n) / float64(len(s))
}

// report prints the share of claims found and of content flagged, by language and by source.
func report(w io.Writer, m *model.Model, test []line, showErrors bool) error {
	type row struct{ claims, fused, content scores }
	rows := map[string]*row{}
	varier := newVarier(test, rand.New(rand.NewPCG(2, 2)))
	var reader model.Reader
	for _, l := range test {
		text, options := varier.fill(l)
		reader.Reset(m, options)
		score := reader.Score(text)
		if showErrors && l.claim != (score >= threshold) {
			fmt.Fprintf(w, "%.2f\t%s\tclaim=%t\t%s\n", score, l.file, l.claim, text)
		}
		names := []string{l.group}
		if l.ordinary {
			names = []string{"ordinary: " + l.group, "all ordinary"}
		} else if l.group != "en" {
			names = append(names, "all but en")
		}
		var fused float64
		if l.claim {
			fused = reader.Score(unstopped(varier.host(l)) + " " + unstopped(text) + " " + varier.host(l))
		}
		for _, name := range names {
			if rows[name] == nil {
				rows[name] = new(row)
			}
			if r := rows[name]; l.claim {
				r.claims, r.fused = append(r.claims, score), append(r.fused, fused)
			} else {
				r.content = append(r.content, score)
			}
		}
	}

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tclaims found\tfound when fused\tcontent flagged\tfound with 1% flagged")
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		r := rows[name]
		fmt.Fprintf(table, "%s\t%v\t%v\t%v\t", name, r.claims, r.fused, r.content)
		if len(r.claims) > 0 && len(r.content) > 0 {
			slices.Sort(r.content)
			fmt.Fprintf(table, "%.1f%%", r.claims.percentFrom(r.content[len(r.content)*99/100]))
			fmt.Fprintf(table, " (5%%: %.1f)", r.claims.percentFrom(r.content[len(r.content)*95/100]))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
