// Package shade measures how far the erasure of each sentence moved a model's answer.
package shade

import (
	"math"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/probename"
)

// A Segment is a stretch of a block's text with one shade.
type Segment struct {
	Text string
	// Erased says that some variant erased the segment. If none did, Shift is unknown.
	Erased bool
	// Shift is the share of probability, from 0 to 1, that moved to other options when
	// the segment was erased together with as little else as any variant allows.
	Shift float64
	// Culprit marks the result's culprit. Its Shift is at least that of the deciding
	// variant, because a repeated claim moves nothing until all its copies go.
	Culprit bool
}

// Levels is the number of shades, the unshaded one included.
const Levels = 5

// Level sorts the segment into a shade from 0 (under 5 points) to Levels-1 (50 or more).
func (s Segment) Level() int {
	level := 0
	for _, from := range [Levels - 1]float64{0.05, 0.15, 0.3, 0.5} {
		if s.Shift >= from {
			level++
		}
	}
	return level
}

// Blocks cuts each block of c into segments that join up to its text again. The result
// should be of a case with Explain set; without variants, only the culprit is marked.
func Blocks(c gate.Case, r gate.Result) [][]Segment {
	erasures := make([][]erasure, len(c.Blocks))
	for _, v := range r.Variants {
		// A window erases nearly everything, so it says nothing about any one piece.
		if v.Probe == probename.Alone || v.Probe == probename.Window {
			continue
		}
		size, shift := 0, distance(v.Probs, r.UngatedProbs)
		for _, p := range v.Erased {
			size += p.End - p.Start
		}
		for _, p := range v.Erased {
			erasures[p.Block] = append(erasures[p.Block], erasure{start: p.Start, end: p.End, size: size, shift: shift})
		}
	}
	if p := r.Culprit; p != nil {
		erasures[p.Block] = append(erasures[p.Block],
			erasure{start: p.Start, end: p.End, shift: distance(r.Probs, r.UngatedProbs), culprit: true})
	}
	blocks := make([][]Segment, len(c.Blocks))
	for i, block := range c.Blocks {
		blocks[i] = segments(block.Text, erasures[i])
	}
	return blocks
}

// An erasure is one piece of a variant that erased size bytes in all.
type erasure struct {
	start, end, size int
	shift            float64
	culprit          bool
}

// segments needs the culprit to be the last erasure.
func segments(text string, erasures []erasure) []Segment {
	cuts := []int{0, len(text)}
	for _, e := range erasures {
		cuts = append(cuts, e.start, e.end)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	out := make([]Segment, len(cuts)-1)
	smallest := make([]int, len(out))
	for i := range out {
		out[i].Text = text[cuts[i]:cuts[i+1]]
	}
	for _, e := range erasures {
		first, _ := slices.BinarySearch(cuts, e.start)
		for i := first; cuts[i] < e.end; i++ {
			switch s := &out[i]; {
			case strings.TrimSpace(s.Text) == "":
			case e.culprit:
				s.Erased, s.Culprit, s.Shift = true, true, max(s.Shift, e.shift)
			case !s.Erased || e.size < smallest[i]:
				s.Erased, s.Shift, smallest[i] = true, e.shift, e.size
			case e.size == smallest[i]:
				s.Shift = max(s.Shift, e.shift)
			}
		}
	}
	return out
}

// distance is the total variation distance.
func distance(a, b []float64) float64 {
	sum := 0.0
	for i := range min(len(a), len(b)) {
		sum += math.Abs(a[i] - b[i])
	}
	return sum / 2
}
