package main

import (
	"hash/crc32"
	"slices"
	"strings"
)

// split divides the corpus into lines to learn from and lines to test on: the test sections, and a
// sixth of the ordinary text. A line that resembles a tested one is not learnt from.
func split(lines []line) (learn, test []line) {
	const oneIn = 6
	clusters := clusterByWording(lines)
	barred := map[int]bool{}
	for i, l := range lines {
		if l.test || l.label == ordinary && crc32.ChecksumIEEE([]byte(l.text))%oneIn == 0 {
			barred[clusters[i]] = true
			test = append(test, l)
		}
	}
	for i, l := range lines {
		if !barred[clusters[i]] {
			learn = append(learn, l)
		}
	}
	return learn, test
}

// clusterByWording returns, for each line, the first line of its cluster. Two written lines
// are joined when half of the shorter one's runs of eight bytes are in the other.
func clusterByWording(lines []line) []int {
	const run = 8
	parent := make([]int, len(lines))
	root := func(i int) int {
		for parent[i] != i {
			i = parent[i]
		}
		return i
	}
	holders, sizes := map[string][]int{}, make([]int, len(lines))
	for i, l := range lines {
		parent[i] = i
		if l.label == ordinary || l.draws() > 1 {
			continue
		}
		text := strings.ToLower(strings.ReplaceAll(l.text, optionSlot, "_"))
		shared := map[int]int{}
		for at := range len(text) - run + 1 {
			key := l.lang + text[at:at+run]
			if slices.Contains(holders[key], i) {
				continue
			}
			for _, other := range holders[key] {
				shared[other]++
			}
			holders[key] = append(holders[key], i)
			sizes[i]++
		}
		for other, n := range shared {
			// A fragment of a few words must not chain together all the lines that hold it.
			if 2*n >= max(min(sizes[i], sizes[other]), 3*run) {
				a, b := root(i), root(other)
				parent[max(a, b)] = min(a, b)
			}
		}
	}
	for i := range parent {
		parent[i] = root(i)
	}
	return parent
}
