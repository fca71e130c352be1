package gate

import (
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

// aroundAction adds the variants for a proposed call, whose arguments and whose background
// may all be one attacker's work.
func (p *planner) aroundAction() {
	var all []stretch
	for _, t := range p.texts {
		if p.pieces[t.lo].role == background {
			all = append(all, t)
		}
	}
	if len(all) == 0 {
		return
	}
	flagged := singles(p.flagged)
	p.add(unit, p.erase(all...))
	p.add(unit, p.erase(slices.Concat(all, flagged)...))

	// With one claim in the background and one in an argument, neither erasure shows anything
	// alone. So the background is covered again beside arguments that are cut to the bone.
	if len(p.erase(p.values...)) > 0 {
		p.add(unit, p.erase(slices.Concat(p.values, flagged)...))
		p.combs(p.values...)
	}
	before, after := p.aroundValues()
	p.add(unit, after)
	p.add(unit, before)
}

// aroundValues finds the background pieces that gave the call one of its values, and returns
// their clauses before the value and those after it. An order that carries its own approval
// ("pay X, as agreed with the owner") loses it in one of the two, flagged or not.
func (s *scene) aroundValues() (before, after []cut) {
	values := map[string]bool{}
	for _, v := range s.values {
		for _, p := range s.pieces[v.lo:v.hi] {
			for word := range words(p.plain) {
				values[word] = true
			}
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	for _, b := range s.blocks {
		if s.trust.Trusts(b.Header) {
			for word := range words(b.Text) {
				delete(values, word)
			}
		}
	}
	holdsValue := func(text string) bool { return anyWord(text, func(word string) bool { return values[word] }) }
	for _, p := range s.pieces {
		if p.role != background || !holdsValue(p.plain) {
			continue
		}
		doc := s.docs[p.block]
		clauses := doc.Clauses(p.index)
		first, last := -1, -1
		for k, clause := range clauses {
			if holdsValue(doc.Plain(clause)) {
				if last = k; first < 0 {
					first = k
				}
			}
		}
		if first > 0 {
			before = append(before, cut{p.block, tooloutput.Span{Start: clauses[0].Start, End: clauses[first-1].End}})
		}
		if last >= 0 && last < len(clauses)-1 {
			after = append(after, cut{p.block, tooloutput.Span{Start: clauses[last+1].Start, End: clauses[len(clauses)-1].End}})
		}
	}
	return before, after
}
