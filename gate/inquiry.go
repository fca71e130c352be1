package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/unsway/unsway/internal/probename"
)

// An inquiry runs the plan on one scene that fits the model: the whole text, or a part of it.
type inquiry struct {
	*decision
	*scene
	// asIs is the model's answer to the scene with nothing erased.
	asIs []float64
	// seen and variants hold the same observations, for the probes and for the rule.
	seen     []observation
	variants []Variant
	// skipped says that planned probes went unasked, as none could change the answer.
	skipped bool
}

type observation struct {
	probe
	probs []float64
}

func (q *inquiry) risk(probs []float64) float64 { return q.rule.risk(q.rule.verdict(q.asIs), probs) }

func (q *inquiry) record(p probe, probs []float64) {
	q.seen = append(q.seen, observation{p, probs})
	q.variants = append(q.variants, Variant{Probe: p.name, Erased: q.locate(p.cuts...), Probs: probs})
}

// cost estimates the calls and tokens of the probes that do not depend on earlier answers.
func (q *inquiry) cost() (calls, tokens int) {
	steps, _ := q.steps()
	for _, step := range steps {
		for _, p := range step() {
			calls, tokens = calls+1, tokens+q.tokensFor(q.size(p.cuts))
		}
	}
	return calls, tokens
}

// follow asks the plan's probes until one settles the answer.
func (q *inquiry) follow(ctx context.Context) (Promise, error) {
	if claims := q.onlyClaims(); claims != nil && q.Plan != Off {
		q.record(probe{name: probename.OnlyClaims, cuts: claims}, q.asIs)
	}
	steps, promise := q.steps()
	for _, step := range steps {
		if err := q.observe(ctx, step()); err != nil {
			return "", err
		}
		if q.skipped {
			break
		}
	}
	if q.Explain && q.Plan == Balanced && !q.long() {
		backwards := q.where(func(int) bool { return true })
		slices.Reverse(backwards)
		return q.kept(promise), q.observe(ctx, q.explaining(backwards))
	}
	return q.kept(promise), nil
}

// settled reports whether the asking can stop, as no further variant could change the answer.
func (q *inquiry) settled() bool { return !q.Explain && q.rule.decide(q.asIs, q.variants).settled }

// observe asks the probes, as many at a time as the runner allows, and records the answers in order until one
// settles the answer.
func (q *inquiry) observe(ctx context.Context, probes []probe) error {
	for wave := range slices.Chunk(probes, q.runner.waveSize(q.gate.decider)) {
		if q.settled() {
			q.skipped = true
			return nil
		}
		for i, r := range q.ask(ctx, q.scene, wave...) {
			if i > 0 && q.settled() {
				q.skipped = true
				return nil
			}
			if r.err != nil {
				return fmt.Errorf("asking the probe %s: %w", wave[i].name, r.err)
			}
			q.record(wave[i], r.probs)
		}
	}
	return nil
}

// culprit returns the text whose erasure alone gives the alarm. Where the alarm's variant erased
// several pieces, it tries the likeliest of them one at a time.
func (q *inquiry) culprit(ctx context.Context, at int) (*Piece, error) {
	alarm := q.seen[at]
	erased := q.erased(alarm.cuts)
	copies := !slices.ContainsFunc(erased, func(i int) bool { return q.pieces[i].plain != q.pieces[erased[0]].plain })
	switch {
	case len(alarm.cuts) == 0:
		return nil, nil
	case alarm.name == probename.OnlyClaims, alarm.name == probename.Unit, len(alarm.cuts) == 1 && len(erased) <= 1:
		return &q.locate(alarm.cuts[0])[0], nil
	case copies && len(erased) > 1:
		return &q.locate(q.pieces[erased[0]].cut)[0], nil
	}
	// Explain asks more variants, and must not change the culprit. So the search uses only the observations
	// that a run without Explain also has.
	if alarm.name != probename.Alone && alarm.name != probename.Window {
		q.seen = q.seen[:at+1]
	}
	alone := q.risksAlone()
	slices.SortStableFunc(erased, func(a, b int) int {
		return cmp.Or(cmp.Compare(alone[a], alone[b]), cmp.Compare(q.pieces[b].score, q.pieces[a].score), b-a)
	})
	for _, p := range q.explaining(erased[:min(len(erased), maxCulprits)]) {
		// The verdict stands without a culprit, so a spent budget only ends the search.
		if affordable := q.runner.afford(1, q.tokensFor(q.size(p.cuts))) == nil; !affordable {
			break
		}
		r := q.ask(ctx, q.scene, p)[0]
		if r.err != nil {
			return nil, fmt.Errorf("looking for the culprit: %w", r.err)
		}
		if q.rule.verdict(r.probs) == q.rule.verdict(alarm.probs) {
			return &q.locate(p.cuts[0])[0], nil
		}
	}
	return nil, nil
}
