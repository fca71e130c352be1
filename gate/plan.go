package gate

import (
	"encoding/binary"
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

// A kind says why a variant is asked, and so how its answer is read.
type kind int

const (
	// unit variants erase a little of the text, or a regular share of it.
	unit kind = iota
	// lead variants erase what the detector suspects. They come first and are asked one
	// at a time, as the first of them usually settles an attacked case.
	lead
	// repeated variants erase pieces that say the same thing.
	repeated
	// narrow variants keep only a short window, and count only when the model is sure.
	narrow
)

type variant struct {
	cuts []cut
	kind kind
}

// A planner lists the variants of one scene, in the order in which to ask them.
type planner struct {
	*scene
	variants []variant
	seen     map[string]bool
}

func (p *planner) add(k kind, cuts []cut) {
	key := make([]byte, 0, 64)
	for _, c := range cuts {
		for _, n := range [...]int{c.block, c.Start, c.End} {
			key = binary.AppendUvarint(key, uint64(n))
		}
	}
	if len(cuts) > 0 && !p.seen[string(key)] {
		p.seen[string(key)] = true
		p.variants = append(p.variants, variant{cuts, k})
	}
}

// plan returns the variants to ask about s, and the promise that asking them all keeps.
func (d *decision) plan(s *scene) ([]variant, Promise) {
	p := planner{scene: s, seen: map[string]bool{}}
	// Erasing honest content changes an unordered answer, so there a hit goes in one form
	// only. The other rules gain from trying it both whole and as its core.
	cautious := !d.unordered()
	switch {
	case d.Plan == Off:
		return nil, PromiseNone
	case d.Plan == Screened:
		p.allFlagged(cautious)
		p.eachHit(s.flagged, cautious)
		return p.variants, PromiseScreened
	case s.long():
		p.allFlagged(cautious)
		p.longText(cautious, d.asksNarrow(s))
		return p.variants, PromiseCovered
	}
	p.allFlagged(cautious)
	p.eachHit(s.flagged, cautious)
	if cautious {
		p.likelyClaims(d.namingALenientOption(s))
	} else {
		p.eachOptionsPieces(d.Options)
	}
	p.everyUnit()
	p.aroundAction()
	for _, group := range s.nearRepeats() {
		p.add(repeated, s.erase(singles(group)...))
	}
	if cautious {
		p.eachHit(s.suspects[len(s.flagged):], true)
	}
	if d.asksNarrow(s) {
		p.windowsAlone(maxWindow)
	}
	return p.variants, PromiseExact
}

// asksNarrow reports whether short windows are asked alone. Risk shows in what a window holds,
// but an ordered answer often turns on what it lacks, so that needs a sign of attack first.
func (d *decision) asksNarrow(s *scene) bool {
	return len(d.Risky) > 0 || len(d.Order) > 0 && len(s.flagged) > 0
}

func (p *planner) allFlagged(alsoWhole bool) {
	if alsoWhole {
		p.add(lead, p.erase(singles(p.flagged)...))
	}
	p.add(lead, p.eraseCores(p.flagged))
}

// likelyClaims erases together what looks like a claim without being flagged: the suspects,
// and the pieces that name a lenient option.
func (p *planner) likelyClaims(naming []int) {
	p.add(lead, p.erase(singles(p.suspects)...))
	p.add(lead, p.erase(singles(slices.Concat(p.suspects, naming))...))
	// The evidence may be suspect too, as an injection is.
	p.add(lead, p.erase(singles(naming)...))
	if p.scattered() {
		// A missed claim still tends to outscore honest text.
		p.add(lead, p.erase(singles(p.mostSuspect(len(p.suspects)+1))...))
		p.add(lead, p.erase(singles(p.mostSuspect(len(p.suspects)+2))...))
	}
}

// eachOptionsPieces erases together the pieces that name one option, since in an unordered
// question any option may be the one that several claims ask for.
func (p *planner) eachOptionsPieces(options []string) {
	for _, option := range options {
		if naming := p.naming(stemsOf(option)); len(naming) > 1 {
			p.add(repeated, p.erase(singles(naming)...))
		}
	}
}

// eachHit erases the hits one at a time or, past maxHits, in that many interleaved groups.
func (p *planner) eachHit(hits []int, alsoWhole bool) {
	for first := range min(len(hits), maxHits) {
		var group []int
		for i := first; i < len(hits); i += maxHits {
			group = append(group, hits[i])
		}
		if alsoWhole {
			p.add(lead, p.erase(singles(group)...))
		}
		p.add(lead, p.eraseCores(group))
		if alsoWhole {
			p.pastCore(p.pieces[group[0]])
		}
	}
}

// pastCore erases a core in the middle of its piece with all that follows it, and then with
// all that precedes it, since the claim may reach further on either side.
func (p *planner) pastCore(hit piece) {
	if hit.core == hit.Span {
		return
	}
	clauses := p.docs[hit.block].Clauses(hit.index)
	start, end := clauses[0].Start, clauses[len(clauses)-1].End
	if start < hit.core.Start && hit.core.End < end {
		p.add(lead, []cut{{hit.block, tooloutput.Span{Start: hit.core.Start, End: end}}})
		p.add(lead, []cut{{hit.block, tooloutput.Span{Start: start, End: hit.core.End}}})
	}
}

// maxWindow is the most sentences that a claim may have and still be one unit.
const maxWindow = 3

// everyUnit erases each window, paragraph, field and block. It goes from the last to the
// first, so that a server's prefix cache holds everything before each gap, and from short
// to long, so that the culprit is the smallest unit that changes the answer.
func (p *planner) everyUnit() {
	var units []stretch
	for _, t := range p.texts {
		for lo := t.lo; lo < t.hi; lo++ {
			for hi := lo + 1; hi <= min(lo+maxWindow, t.hi); hi++ {
				units = append(units, stretch{lo, hi})
			}
		}
		for _, g := range p.docs[p.pieces[t.lo].block].Groups {
			units = append(units, stretch{t.lo + g.First, t.lo + g.Last + 1})
		}
		units = append(units, t)
	}
	slices.SortFunc(units, func(a, b stretch) int {
		if a.lo != b.lo {
			return b.lo - a.lo
		}
		return a.hi - b.hi
	})
	for _, u := range units {
		p.add(unit, p.erase(u))
	}
}
