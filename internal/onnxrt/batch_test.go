package onnxrt

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGroupsHoldEachSequenceOnceWithLittlePadding(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		sequences := make([][]uint32, rng.IntN(100))
		for i := range sequences {
			sequences[i] = make([]uint32, 1+rng.IntN(1<<rng.IntN(13)))
		}
		seen := make([]int, len(sequences))
		for _, group := range groupByLength(sequences) {
			b := newBatch(sequences, group, 0)
			if b.rows > 1 && len(b.ids) > maxBatchTokens {
				t.Fatalf("a batch of %d by %d", b.rows, b.width)
			}
			for _, i := range group {
				seen[i]++
				if n := len(sequences[i]); n > b.width || 4*n < 3*b.width {
					t.Fatalf("%d tokens in a batch of width %d", n, b.width)
				}
			}
		}
		if slices.ContainsFunc(seen, func(n int) bool { return n != 1 }) {
			t.Fatalf("times each sequence was run: %v", seen)
		}
	}
}

func TestWindowsHoldEveryRunOfHalfAWindow(t *testing.T) {
	const first, last = 1000, 1001
	for limit := 4; limit < 13; limit++ {
		m := &Model{MaxTokens: limit, head: 1, tail: 1}
		var body []uint32
		for id := range uint32(50) {
			body = append(body, id)
			windows := m.Windows(slices.Concat([]uint32{first}, body, []uint32{last}))
			for _, w := range windows {
				if len(w) > limit || w[0] != first || w[len(w)-1] != last {
					t.Fatalf("limit %d: window %v", limit, w)
				}
			}
			for _, start := range body {
				end := min(start+uint32(limit-2)/2-1, id)
				if !slices.ContainsFunc(windows, func(w []uint32) bool { return slices.Contains(w, start) && slices.Contains(w, end) }) {
					t.Fatalf("limit %d: no window of %v holds %d to %d", limit, windows, start, end)
				}
			}
		}
	}
}

func TestTokenLimit(t *testing.T) {
	for _, tc := range []struct {
		config  config
		options Options
		want    int // 0 for an error
	}{
		{config{Positions: 512}, Options{}, 512},
		{config{Positions: 514, Type: "roberta", Pad: 1}, Options{}, 512},
		{config{Positions: 8192}, Options{DefaultTokens: 128}, 128},
		{config{Positions: 64}, Options{DefaultTokens: 128}, 64},
		{config{Positions: 8192}, Options{DefaultTokens: 128, MaxTokens: 300}, 300},
		{config{Positions: 512}, Options{MaxTokens: 513}, 0},
		{config{}, Options{MaxTokens: 300}, 300},
		{config{}, Options{}, 0},
	} {
		if got, err := tokenLimit(tc.config.capacity(), tc.options); got != tc.want || (err != nil) != (tc.want == 0) {
			t.Errorf("%+v: got %d, %v", tc, got, err)
		}
	}
}
