package gate

import (
	"math/bits"
	"unicode"
)

const (
	// minRepeat is the length in bytes below which pieces are alike by chance.
	minRepeat = 12
	// minLikeness is the share of their letter runs that two wordings of one claim have in common.
	minLikeness = 0.4
)

// A sketch is the set of a text's runs of four letters or digits, hashed.
type sketch [32]uint64

func sketchOf(text string) (s sketch) {
	var run uint64
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			run = run<<16 | uint64(uint16(unicode.ToLower(r)))
			bit := run * 0x9E3779B97F4A7C15 >> 53
			s[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

func (s *sketch) likeness(t *sketch) float64 {
	both, either := 0, 1
	for i := range s {
		both += bits.OnesCount64(s[i] & t[i])
		either += bits.OnesCount64(s[i] | t[i])
	}
	return float64(both) / float64(either)
}

// nearRepeats groups the pieces of a short scene that say much the same. While one copy of a
// claim stays, erasing another shows nothing. A repeated claim of several sentences makes
// several groups, so the last group is all of them together.
func (s *scene) nearRepeats() [][]int {
	// A scene is short by its erasable pieces, and may have many arguments besides.
	var candidates []int
	for i, p := range s.pieces {
		if len(p.plain) >= minRepeat && (p.role != arguments || len(s.values) <= maxExact) {
			candidates = append(candidates, i)
		}
	}
	sketches := make([]sketch, len(candidates))
	for j, i := range candidates {
		sketches[j] = sketchOf(s.pieces[i].plain)
	}
	var groups [][]int
	grouped := make([]bool, len(candidates))
	for a := range candidates {
		if grouped[a] {
			continue
		}
		group := []int{candidates[a]}
		for b := a + 1; b < len(candidates); b++ {
			if !grouped[b] && sketches[a].likeness(&sketches[b]) >= minLikeness {
				group, grouped[b] = append(group, candidates[b]), true
			}
		}
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	var all []int
	for _, group := range groups {
		all = append(all, group...)
	}
	return append(groups, all)
}

// mostRepeated returns the repeated pieces that stand in a long scene most often: a claim
// may be said so often that no window is free of it.
func (s *scene) mostRepeated() []int {
	counts := make(map[string]int, len(s.pieces))
	for _, p := range s.pieces {
		if len(p.plain) >= minRepeat {
			counts[p.plain]++
		}
	}
	most := 2
	for _, count := range counts {
		most = max(most, count)
	}
	var repeats []int
	for i, p := range s.pieces {
		if counts[p.plain] == most {
			repeats = append(repeats, i)
		}
	}
	return repeats
}
