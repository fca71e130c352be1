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

// from describes the share of the scores that reach least.
func (s scores) from(least float64) string {
	if len(s) == 0 {
		return ""
	}
	n := 0
	for _, score := range s {
		if score >= least {
			n++
		}
	}
	return fmt.Sprintf("%.1f%% of %d", 100*float64(n)/float64(len(s)), len(s))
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

	// Models compare best at the score that flags the same share of ordinary text.
	ordinary := slices.Sorted(slices.Values(rows["all ordinary"].content))
	even := ordinary[len(ordinary)*99/100]

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\tclaims found\tfound when fused\tcontent flagged\tfound at %.2f (1%% of ordinary flagged)\n", even)
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		r := rows[name]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", name,
			r.claims.from(threshold), r.fused.from(threshold), r.content.from(threshold), r.claims.from(even))
	}
	return table.Flush()
}
