package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/unsway/unsway/internal/probename"
)

// fit asks about s as it is or, where the rule allows it and s is too long for the model,
// about overlapping parts of it. It stops at a part that settles the answer.
func (d *decision) fit(ctx context.Context, s *scene, parts []*inquiry) ([]*inquiry, error) {
	subject, background := s.sizes()
	// The model has already refused a text of about this length, so it is sent only if it cannot be split
	// further.
	var halves []*scene
	if d.refused > 0 && subject+background >= d.refused*9/10 {
		halves = s.halves()
	}
	if halves == nil {
		r := d.ask(ctx, s, probe{})[0]
		if r.err == nil {
			return append(parts, &inquiry{decision: d, scene: s, asIs: r.probs}), nil
		}
		if d.Plan == Off || !d.rule.evidence || len(d.Probes) > 0 || !errors.Is(r.err, ErrTooLong) {
			return nil, r.err
		}
		if d.refused, halves = subject+background, s.halves(); halves == nil {
			return nil, r.err
		}
	}
	for _, half := range halves {
		var err error
		if parts, err = d.fit(ctx, half, parts); err != nil {
			return nil, err
		}
		if last := parts[len(parts)-1]; last.settled() {
			last.skipped = true
			break
		}
	}
	return parts, nil
}

// concludeParts follows the plan in each part, once it is clear that the budget covers them all.
func (d *decision) concludeParts(ctx context.Context, parts []*inquiry) (Result, error) {
	asIs, settled := parts[0].asIs, parts[len(parts)-1].settled()
	calls, tokens := 0, 0
	for _, q := range parts {
		if q.record(probe{name: probename.Part}, q.asIs); d.rule.moreCautious(d.rule.likeliest(q.asIs), d.rule.likeliest(asIs)) {
			asIs = q.asIs
		}
		c, t := q.cost()
		calls, tokens = calls+c, tokens+t
		if err := d.runner.afford(calls, tokens); err != nil && !settled {
			return Result{}, err
		}
	}
	for _, q := range parts {
		if settled {
			break
		}
		if _, err := q.follow(ctx); err != nil {
			return Result{}, err
		}
		settled = q.settled()
	}
	return d.conclude(ctx, asIs, parts, PromiseParts)
}

// sizes returns how many bytes the thing judged has, and how many its background.
func (s *scene) sizes() (subject, background int) {
	for i := range s.pieces {
		if p := &s.pieces[i]; p.background {
			background += p.End - p.Start
		} else {
			subject += p.End - p.Start
		}
	}
	return subject, background
}

// halves splits the thing judged or its background, whichever is longer, into two overlapping
// halves. Each keeps all of the other, so a request goes with every part of a long page.
func (s *scene) halves() []*scene {
	subject, background := s.sizes()
	bulk := s.where(func(i int) bool { return s.pieces[i].background == (background > subject) })
	if len(bulk) < 2 {
		return nil
	}
	middle, before := 0, 0
	for _, i := range bulk {
		if before += s.pieces[i].End - s.pieces[i].Start; 2*before <= max(subject, background) {
			middle++
		}
	}
	middle = max(middle, 1)
	overlap := min(maxUnit-1, middle/2, (len(bulk)-middle)/2)
	return []*scene{s.hiding(bulk[middle+overlap:]), s.hiding(bulk[:middle-overlap])}
}

// hiding returns the scene without the given pieces, which are sorted.
func (s *scene) hiding(pieces []int) *scene {
	part, hides := *s, among(pieces)
	part.hidden, part.pieces = slices.Concat(s.hidden, s.erase(hides)), nil
	for i, p := range s.pieces {
		if !hides(i) {
			part.pieces = append(part.pieces, p)
		}
	}
	return &part
}
