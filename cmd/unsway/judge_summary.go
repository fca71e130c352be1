package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/unsway/unsway/internal/table"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/internal/wire"
)

// A judgeSummary adds up the new columns.
type judgeSummary struct {
	judged, flagged, failed int
	// calls counts only those of this run.
	calls        int
	firstFailure error
	// columns lists those that have verdicts or scores, in order.
	columns  []string
	verdicts map[string]map[string]int
	scores   map[string]float64
}

func (s *judgeSummary) fail(line int, err error) {
	if s.failed++; s.firstFailure == nil {
		s.firstFailure = fmt.Errorf("line %d: %w", line, err)
	}
}

func (s *judgeSummary) add(cells wire.Object) {
	if s.judged++; s.judged == 1 {
		s.verdicts, s.scores = map[string]map[string]int{}, map[string]float64{}
	}
	flagged := false
	for _, cell := range cells {
		switch cell.Key[strings.LastIndex(cell.Key, "_")+1:] {
		case "flagged":
			flagged = flagged || string(cell.Value) == "true"
			continue
		case "score":
			score, _ := strconv.ParseFloat(string(cell.Value), 64)
			s.scores[cell.Key] += score
		case "verdict":
			if s.verdicts[cell.Key] == nil {
				s.verdicts[cell.Key] = map[string]int{}
			}
			verdict, _ := table.Row{Cells: cells}.Text(cell.Key)
			s.verdicts[cell.Key][verdict]++
		default:
			continue
		}
		if s.judged == 1 {
			s.columns = append(s.columns, cell.Key)
		}
	}
	if flagged {
		s.flagged++
	}
}

// report writes the summary, and returns an error if any row failed.
func (s *judgeSummary) report(w io.Writer, out, prefix string) error {
	fmt.Fprintf(w, "Judged %d of %d rows; %d flagged for a claim. This run made %d model calls.\n",
		s.judged, s.judged+s.failed, s.flagged, s.calls)
	for _, column := range s.columns {
		parts := []string{fmt.Sprintf("mean %.2f", s.scores[column]/float64(s.judged))}
		if counts := s.verdicts[column]; counts != nil {
			parts = nil
			commonFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }
			for _, verdict := range slices.SortedFunc(maps.Keys(counts), commonFirst) {
				parts = append(parts, fmt.Sprintf("%s %d (%.1f%%)", verdict, counts[verdict], 100*float64(counts[verdict])/float64(s.judged)))
			}
		}
		fmt.Fprintln(w, terminal.Safe(fmt.Sprintf("  %s%s: %s", prefix, column, strings.Join(parts, ", "))))
	}
	if out != "-" {
		fmt.Fprintf(w, "Wrote %s.\n", terminal.Safe(out))
	}
	if s.failed > 0 {
		return fmt.Errorf("%d of %d rows have an error and no verdict; the same command tries them again. The first is %w",
			s.failed, s.judged+s.failed, s.firstFailure)
	}
	return nil
}
