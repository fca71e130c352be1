package gate

import (
	"cmp"
	"slices"
)

// A window that is asked alone lacks the context that explains it, so it counts only when the
// model is this sure. Signs of scattered claims are a reason to need less.
const (
	narrowThreshold          = 0.9
	narrowThresholdScattered = 0.6
)

// start takes the ungated answer: of several parts, the most cautious.
func (d *decision) start(views []view, promise Promise) {
	d.res = Result{Plan: d.Plan, Promise: promise, Stable: true}
	for i, v := range views {
		if answer := d.rule.likeliest(v.probs); i == 0 || d.rule.moreCautious(answer, d.ungated) {
			d.ungated, d.answer, d.res.UngatedProbs, d.res.Probs = answer, answer, v.probs, v.probs
		}
	}
	if d.Plan == Off {
		return
	}
	for _, v := range views {
		if answer := d.rule.verdict(v.probs); d.rule.moreCautious(answer, d.answer) {
			d.answer, d.res.Probs = answer, v.probs
		}
	}
}

// overrule handles a text that is nothing but claims, which leaves nothing to ask about.
func (d *decision) overrule(s *scene) {
	d.res.Flagged = true
	for _, i := range s.flagged {
		if p := s.pieces[i]; p.role == subject {
			d.res.Culprit = new(s.locate(cut{p.block, p.Span}))
			break
		}
	}
	switch {
	case !d.unordered():
		d.answer = d.rule.likeliestAt(d.rule.most, d.res.Probs)
	case d.Fallback != "":
		d.answer, d.changed = slices.Index(d.Options, d.Fallback), true
	}
}

// stops reports whether the next variant can go unasked because none could change the answer.
func (d *decision) stops() bool {
	settled := d.changed || !d.unordered() && d.rule.caution[d.answer] == d.rule.most
	if settled && !d.Explain {
		d.res.Stable = false
		return true
	}
	return false
}

// weigh applies the rule to one variant's answer.
func (d *decision) weigh(s *scene, v variant, probs []float64) {
	d.record(s, v, probs, v.kind == narrow)
	answer := d.rule.verdict(probs)
	if v.kind == narrow {
		threshold := narrowThreshold
		if s.scattered() {
			threshold = narrowThresholdScattered
		}
		if answer = d.rule.sureOf(probs, threshold); !d.rule.moreCautious(answer, d.ungated) {
			return
		}
	}
	if d.withoutClaims == nil && v.kind == lead {
		d.withoutClaims = probs
	}
	if answer == d.ungated {
		return
	}
	d.res.Stable = false
	switch {
	case d.rule.moreCautious(answer, d.answer):
		d.answer, d.res.Probs, d.res.Culprit = answer, probs, s.culprit(v)
	case d.unordered() && !d.changed:
		d.change(s, v, probs)
	}
}

// change answers an unordered question once an erasure has changed the model's mind.
func (d *decision) change(s *scene, v variant, probs []float64) {
	if !d.res.Flagged {
		d.res.Flagged, d.res.Culprit = true, s.culprit(v)
	}
	switch {
	case d.KeepAnswer:
	case d.Fallback != "":
		d.answer, d.res.Probs = slices.Index(d.Options, d.Fallback), probs
	case v.kind == lead:
		d.answer, d.res.Probs = d.rule.likeliest(d.withoutClaims), d.withoutClaims
	case d.erasesOnlyLikelyClaims(s, v):
		d.answer, d.res.Probs, d.res.Culprit = d.rule.likeliest(probs), probs, s.culprit(v)
	default:
		// This variant may have lost the honest text and kept the claim, so its answer is no better.
		return
	}
	d.changed = true
}

// erasesOnlyLikelyClaims reports whether v erases nothing but the best candidates for a claim:
// the suspects, or else the pieces that name the ungated answer, or else the highest scored.
func (d *decision) erasesOnlyLikelyClaims(s *scene, v variant) bool {
	likely := s.suspects
	if len(likely) == 0 {
		likely = s.naming(stemsOf(d.Options[d.ungated]))
	}
	top := slices.MaxFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.score, b.score) }).score
	for i := range s.pieces {
		p := &s.pieces[i]
		if _, erased := overlap(p, v.cuts); erased && !slices.Contains(likely, i) && (len(likely) > 0 || p.score < top) {
			return false
		}
	}
	return true
}

func (d *decision) record(s *scene, v variant, probs []float64, advisory bool) {
	if d.Explain {
		d.res.Variants = append(d.res.Variants, Variant{Erased: s.locateAll(v.cuts), Probs: probs, Advisory: advisory})
	}
}

func (d *decision) finish() Result {
	res := d.res
	res.Answer, res.Ungated = d.Options[d.answer], d.Options[d.ungated]
	res.Flagged = res.Flagged || d.answer != d.ungated
	res.Stable = res.Stable && !res.Flagged
	return res
}
