package gate

import "slices"

const (
	// maxExact is the most erasable pieces for which every unit is erased on its own.
	// That cost grows with the square of the text.
	maxExact = 24

	// A comb erases maxWindow pieces in every combPeriod. Its combPeriod shifts erase every
	// window once. The period is prime, so that it does not fall in step with records.
	combPeriod = 7
	// longWindow pieces are too close for a comb to erase one of them with a claim in the
	// others. So for any claim and any other piece, either the claim's comb or that piece's
	// window shows the piece without the claim.
	longWindow = combPeriod - maxWindow + 1
	// combCopies is how many times over the combs send the text.
	combCopies = combPeriod - maxWindow
)

// long reports whether the scene gets the scheme of linear cost.
func (s *scene) long() bool {
	erasable := len(s.pieces)
	for _, v := range s.values {
		if v.hi-v.lo == 1 && !s.pieces[v.lo].flagged {
			erasable--
		}
	}
	return erasable > maxExact || len(s.hidden) > 0
}

// longText covers every position with a fixed number of variants, and with windows that
// together send the text once more.
func (p *planner) longText(cautious, windows bool) {
	if cautious && len(p.flagged) == 0 {
		p.add(lead, p.erase(singles(p.suspects)...))
	}
	// The ending is a favourite place for a claim, and the prefix cache makes it nearly free.
	n := len(p.pieces)
	p.add(unit, p.erase(stretch{n - 1, n}))
	p.combs()
	p.aroundAction()
	if windows {
		p.windowsAlone(longWindow)
	}
	p.add(repeated, p.erase(singles(p.mostRepeated())...))
}

// combs erases every run of up to maxWindow pieces in some variant, and the given stretches in all.
func (p *planner) combs(also ...stretch) {
	n := len(p.pieces)
	for shift := combPeriod - 1; shift >= 0; shift-- {
		teeth := slices.Clone(also)
		for lo := shift - combPeriod; lo < n; lo += combPeriod {
			teeth = append(teeth, stretch{max(lo, 0), min(lo+maxWindow, n)})
		}
		p.add(unit, p.erase(teeth...))
	}
}
