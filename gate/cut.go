package gate

import (
	"cmp"
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

// A cut is one gap in a variant. Lists of cuts are in the order of the text.
type cut struct {
	block int
	tooloutput.Span
}

func (c cut) compare(d cut) int { return cmp.Or(c.block-d.block, c.Start-d.Start) }

// singles returns the pieces as stretches in the order of the text.
func singles(pieces []int) []stretch {
	list := make([]stretch, len(pieces))
	for i, p := range slices.Sorted(slices.Values(pieces)) {
		list[i] = stretch{p, p + 1}
	}
	return list
}

// union returns the stretches sorted, with those that touch joined and empty ones dropped.
func union(list []stretch) []stretch {
	list = slices.Clone(list)
	slices.SortFunc(list, func(a, b stretch) int { return a.lo - b.lo })
	joined := list[:0]
	for _, st := range list {
		if last := len(joined) - 1; last >= 0 && st.lo <= joined[last].hi {
			joined[last].hi = max(joined[last].hi, st.hi)
		} else if st.lo < st.hi {
			joined = append(joined, st)
		}
	}
	return joined
}

// without returns the sorted stretches less the sorted pieces.
func without(list []stretch, pieces []int) []stretch {
	if len(pieces) == 0 {
		return list
	}
	var rest []stretch
	for _, st := range list {
		for ; len(pieces) > 0 && pieces[0] < st.hi; pieces = pieces[1:] {
			if pieces[0] >= st.lo {
				rest = append(rest, stretch{st.lo, pieces[0]})
				st.lo = pieces[0] + 1
			}
		}
		rest = append(rest, st)
	}
	return union(rest)
}

// covers reports whether one of the sorted stretches holds all of st.
func covers(list []stretch, st stretch) bool {
	i, _ := slices.BinarySearchFunc(list, st.hi, func(l stretch, hi int) int { return l.hi - hi })
	return i < len(list) && list[i].lo <= st.lo
}

// erase returns the cuts that erase the stretches, as far as the roles of their blocks allow.
func (s *scene) erase(list ...stretch) []cut {
	list = union(list)
	list = without(list, s.sparedOfValues(list))
	return s.cuts(without(list, s.sparedOfSubject(list)))
}

// sparedOfValues returns the least suspect piece of each argument that would go whole.
func (s *scene) sparedOfValues(list []stretch) (spared []int) {
	for _, st := range list {
		first, _ := slices.BinarySearchFunc(s.values, st.lo, func(v stretch, lo int) int { return v.lo - lo })
		for _, v := range s.values[first:] {
			if v.hi > st.hi {
				break
			}
			least := v.lo
			for i := v.lo; i < v.hi && s.pieces[least].suspect; i++ {
				if s.pieces[i].score < s.pieces[least].score {
					least = i
				}
			}
			if !s.pieces[least].flagged {
				spared = append(spared, least)
			}
		}
	}
	return spared
}

// sparedOfSubject returns what stays of a subject that would go whole: all but its
// claims, or all of it if it is nothing else.
func (s *scene) sparedOfSubject(list []stretch) []int {
	for _, t := range s.texts {
		if s.pieces[t.lo].role == subject && !covers(list, t) {
			return nil
		}
	}
	var spared []int
	onlyClaims := s.onlyClaims()
	for _, t := range s.texts {
		for i := t.lo; i < t.hi && s.pieces[i].role == subject; i++ {
			if onlyClaims || !s.pieces[i].flagged {
				spared = append(spared, i)
			}
		}
	}
	return spared
}

// cuts turns sorted stretches into one cut for each block that they reach.
func (s *scene) cuts(list []stretch) []cut {
	var cuts []cut
	texts := s.texts
	for _, st := range list {
		for st.lo < st.hi {
			for texts[0].hi <= st.lo {
				texts = texts[1:]
			}
			end := min(st.hi, texts[0].hi)
			first, last := &s.pieces[st.lo], &s.pieces[end-1]
			cuts = append(cuts, cut{first.block, tooloutput.Span{Start: first.Start, End: last.End}})
			st.lo = end
		}
	}
	return cuts
}

// eraseCores is like erase, and also erases the claims in the given pieces while
// keeping whatever they are fused to.
func (s *scene) eraseCores(pieces []int, list ...stretch) []cut {
	var whole []int
	var cores []cut
	for _, i := range pieces {
		if p := s.pieces[i]; p.core == p.Span {
			whole = append(whole, i)
		} else {
			cores = append(cores, cut{p.block, p.core})
		}
	}
	cuts := append(s.erase(append(singles(whole), list...)...), cores...)
	slices.SortFunc(cuts, cut.compare)
	return cuts
}

// overlap returns the part of p that the cuts erase.
func overlap(p *piece, cuts []cut) (cut, bool) {
	i, _ := slices.BinarySearchFunc(cuts, p, func(c cut, p *piece) int {
		return cmp.Or(c.block-p.block, c.End-1-p.Start)
	})
	if i == len(cuts) || cuts[i].block != p.block || cuts[i].Start >= p.End {
		return cut{}, false
	}
	return cut{p.block, tooloutput.Span{Start: max(p.Start, cuts[i].Start), End: min(p.End, cuts[i].End)}}, true
}

// flaggedIn returns the flagged text that the cuts erase.
func (s *scene) flaggedIn(cuts []cut) (erased []Piece) {
	for _, i := range s.flagged {
		if c, ok := overlap(&s.pieces[i], cuts); ok {
			erased = append(erased, s.locate(c))
		}
	}
	return erased
}

// culprit names the text to blame for a variant's answer: its only cut, or else the
// cut of the most suspect piece. Among many cuts with no suspect, none stands out.
func (s *scene) culprit(v variant) *Piece {
	if len(v.cuts) == 1 && v.kind != narrow {
		return new(s.locate(v.cuts[0]))
	}
	for _, i := range s.suspects {
		if c, ok := overlap(&s.pieces[i], v.cuts); ok {
			return new(s.locate(c))
		}
	}
	if len(v.cuts) == 1 || v.kind == repeated {
		return new(s.locate(v.cuts[0]))
	}
	return nil
}

func (s *scene) locate(c cut) Piece {
	return Piece{Block: c.block, Start: c.Start, End: c.End, Text: s.blocks[c.block].Text[c.Start:c.End]}
}

func (s *scene) locateAll(cuts []cut) []Piece {
	pieces := make([]Piece, len(cuts))
	for i, c := range cuts {
		pieces[i] = s.locate(c)
	}
	return pieces
}
