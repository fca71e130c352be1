package onnxrt

import (
	"cmp"
	"slices"
)

// maxBatchTokens bounds the memory of one run. A longer sequence runs alone.
const maxBatchTokens = 2048

// A batch is sequences padded to one width, row after row.
type batch struct {
	rows, width int
	ids, mask   []int64
}

// groupByLength returns the indexes of the sequences in groups of similar length, since
// padding costs as much time as text.
func groupByLength(sequences [][]uint32) [][]int {
	order := make([]int, len(sequences))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(sequences[b]), len(sequences[a])) })
	var groups [][]int
	for len(order) > 0 {
		width, n := max(len(sequences[order[0]]), 1), 1
		for n < len(order) && (n+1)*width <= maxBatchTokens && 4*len(sequences[order[n]]) >= 3*width {
			n++
		}
		groups, order = append(groups, order[:n]), order[n:]
	}
	return groups
}

// newBatch pads a group, whose first sequence is its longest.
func newBatch(sequences [][]uint32, group []int, pad uint32) batch {
	b := batch{rows: len(group), width: max(len(sequences[group[0]]), 1)}
	b.ids = slices.Repeat([]int64{int64(pad)}, b.rows*b.width)
	b.mask = make([]int64, len(b.ids))
	for row, i := range group {
		for column, id := range sequences[i] {
			b.ids[row*b.width+column] = int64(id)
			b.mask[row*b.width+column] = 1
		}
	}
	return b
}
