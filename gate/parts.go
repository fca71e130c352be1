package gate

import (
	"context"
	"errors"
	"slices"
)

// A view is a scene that fits the model, with the model's answer to it.
type view struct {
	*scene
	probs []float64
}

// fit asks about s as it is or, where the rule allows it and s is too long for the model,
// about overlapping parts of it. It stops at a part that settles the answer.
func (d *decision) fit(ctx context.Context, s *scene, views []view) ([]view, error) {
	splits := d.Plan != Off && !d.Grader && !d.unordered()
	sizes := s.roleSizes()
	size := sizes[subject] + sizes[background] + sizes[arguments]
	// A part about as long as one that the model refused is worth sending only as a last resort.
	var halves []*scene
	if d.refused > 0 && size >= d.refused*9/10 {
		halves = s.halves()
	}
	if halves == nil {
		probs, err := d.askOne(ctx, s, nil)
		if err == nil {
			return append(views, view{s, probs}), nil
		}
		if !splits || !errors.Is(err, ErrTooLong) {
			return nil, err
		}
		if d.refused, halves = size, s.halves(); halves == nil {
			return nil, err
		}
	}
	for _, half := range halves {
		var err error
		if views, err = d.fit(ctx, half, views); err != nil {
			return nil, err
		}
		if last := views[len(views)-1]; !d.Explain && d.rule.caution[d.rule.likeliest(last.probs)] == d.rule.most {
			break
		}
	}
	return views, nil
}

// askParts plans every part, so that a budget that cannot finish them is not spent, and asks their variants.
func (d *decision) askParts(ctx context.Context, parts []view) error {
	if d.stops() {
		return nil
	}
	plans := make([][]variant, len(parts))
	calls, tokens := 0, 0
	for i, part := range parts {
		plans[i], _ = d.plan(part.scene)
		calls, tokens = calls+len(plans[i]), tokens+d.tokensFor(part.scene, plans[i]...)
		if err := meterOf(ctx).afford(calls, tokens); err != nil {
			return err
		}
	}
	for i, part := range parts {
		if err := d.askVariants(ctx, part.scene, plans[i]); err != nil {
			return err
		}
	}
	return nil
}

// halves splits the role that has the most text into two overlapping halves. Each keeps
// the rest of the scene, so a call's arguments go with every part of a long page.
func (s *scene) halves() []*scene {
	sizes := s.roleSizes()
	size := slices.Max(sizes[:])
	bulkRole := role(slices.Index(sizes[:], size))

	var bulk []int
	middle, before := 0, 0
	for i, p := range s.pieces {
		if p.role == bulkRole {
			bulk = append(bulk, i)
			if before += p.End - p.Start; 2*before <= size {
				middle++
			}
		}
	}
	if len(bulk) < 2 {
		return nil
	}
	middle = max(middle, 1)
	overlap := min(maxWindow-1, middle/2, (len(bulk)-middle)/2)
	return []*scene{s.hiding(bulk[middle+overlap:]), s.hiding(bulk[:middle-overlap])}
}

// hiding returns the scene without the given pieces, which are sorted.
func (s *scene) hiding(pieces []int) *scene {
	part := *s
	part.hidden = slices.Concat(s.hidden, s.cuts(union(singles(pieces))))
	part.pieces = nil
	for _, kept := range without([]stretch{{0, len(s.pieces)}}, pieces) {
		part.pieces = append(part.pieces, s.pieces[kept.lo:kept.hi]...)
	}
	part.index()
	return &part
}
