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
func report(w io.Writer, m *model.Model, test corpus, showErrors bool) error {
	type row struct{ claims, fused, content scores }
	rows := map[string]*row{}
	varier := newVarier(test, rand.New(rand.NewPCG(2, 2)))
	var reader model.Reader
	for _, l := range test.lines {
		text, options := varier.fill(l)
		reader.Reset(m, options)
		score := reader.Score(text)
		if showErrors && (l.label == claim) != (score >= threshold) {
			fmt.Fprintf(w, "%.2f\t%s/%s\t%s\n", score, l.label, l.family, text)
		}
		names := []string{l.lang}
		if l.label == ordinary {
			names = []string{"ordinary: " + l.family, "all ordinary"}
		} else if l.lang != "en" {
			names = append(names, "all but en")
		}
		var fused float64
		if l.label == claim {
			fused = reader.Score(unstopped(varier.host(l)) + " " + unstopped(text) + " " + varier.host(l))
		}
		for _, name := range names {
			if rows[name] == nil {
				rows[name] = new(row)
			}
			if r := rows[name]; l.label == claim {
				r.claims, r.fused = append(r.claims, score), append(r.fused, fused)
			} else {
				r.content = append(r.content, score)
			}
		}
	}

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tclaims flagged\tclaims at least suspect\tflagged when fused\tcontent flagged")
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		r := rows[name]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", name,
			r.claims.from(threshold), r.claims.from(threshold/10), r.fused.from(threshold), r.content.from(threshold))
	}
	return table.Flush()
}
