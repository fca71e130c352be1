package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/unsway/unsway/internal/tokens"
	"github.com/unsway/unsway/tooloutput"
)

// A decision is the state of one call of Decide.
type decision struct {
	Case
	gate *Gate
	rule rule

	affinity string
	asked    map[string]reply
	// refused is the size of the untrusted text in the last scene that was too long for the model.
	refused int

	ungated, answer int
	res             Result
	// changed says that an erasure has settled an unordered answer, and withoutClaims holds the
	// probabilities with every flagged piece erased.
	changed       bool
	withoutClaims []float64
}

func (g *Gate) decide(ctx context.Context, c Case) (Result, error) {
	if err := c.check(); err != nil {
		return Result{}, fmt.Errorf("%w: %w", ErrInvalidCase, err)
	}
	c.Plan = cmp.Or(c.Plan, g.opts.Plan, c.defaultPlan())
	d := &decision{Case: c, gate: g, rule: newRule(c, g.opts.RiskThreshold), asked: map[string]reply{}}
	s, err := d.prepare(ctx)
	if err != nil {
		return Result{}, err
	}
	variants, promise := d.plan(s)
	if err := meterOf(ctx).afford(1+len(variants), d.tokensFor(s, variant{})+d.tokensFor(s, variants...)); err != nil {
		return Result{}, err
	}
	views, err := d.fit(ctx, s, nil)
	if err != nil {
		return Result{}, err
	}
	inParts := views[0].scene != s
	if inParts && c.Plan == Full {
		promise = PromiseParts
	}
	d.start(views, promise)
	if s.onlyClaims() {
		d.overrule(s)
	}
	if inParts {
		err = d.askParts(ctx, views)
	} else {
		err = d.askVariants(ctx, s, variants)
	}
	if err != nil {
		return Result{}, err
	}
	if c.Grader && c.Plan == Screened {
		if err := d.checkEdges(ctx, s); err != nil {
			return Result{}, err
		}
	}
	return d.finish(), nil
}

// prepare cuts and screens the untrusted text.
func (d *decision) prepare(ctx context.Context) (*scene, error) {
	g, m := d.gate, meterOf(ctx)
	s := &scene{blocks: d.Blocks, trust: g.opts.Trust, note: d.Note, docs: make([]*tooloutput.Document, len(d.Blocks))}
	// Each check here is a floor of the plan's cost, so that a flood of text is refused cheaply.
	if err := m.afford(1, tokens.InBytes(s.size(nil))); err != nil || d.Plan == Off {
		return s, err
	}
	if err := s.cutBlocks(d.Grader); err != nil {
		return nil, err
	}
	if err := d.affordLong(m, s); err != nil {
		return nil, err
	}
	if err := g.screen(ctx, s, d.Question, d.Options); err != nil {
		return nil, err
	}
	// A flagged piece can add the windows to the plan.
	if err := d.affordLong(m, s); err != nil {
		return nil, err
	}
	hits := s.flagged
	if d.Plan == Full && !s.long() {
		hits = s.suspects
	}
	if err := g.findCores(ctx, s, hits, d.Question, d.Options); err != nil {
		return nil, err
	}
	if d.unordered() {
		s.widenCoresIfAffordable()
	}
	return s, nil
}

// affordLong refuses long text whose combs and windows alone are over budget.
func (d *decision) affordLong(m *meter, s *scene) error {
	if d.Plan != Full || !s.long() {
		return nil
	}
	calls := combPeriod
	if d.asksNarrow(s) {
		calls += len(s.windowSets(longWindow))
	}
	return m.afford(calls, combCopies*tokens.InBytes(s.size(nil)))
}

// tokensFor reckons what asking the variants would send.
func (d *decision) tokensFor(s *scene, variants ...variant) (total int) {
	each := d.query("").tokens()
	if d.Note != nil {
		each += tokens.InBytes(len(d.Note(nil).Text))
	}
	for _, v := range variants {
		total += each + tokens.InBytes(s.size(v.cuts))
	}
	return total
}

func (d *decision) query(scene string) Query {
	return Query{Scene: scene, Question: d.Question, Options: d.Options, Affinity: d.affinity}
}

// ask returns the model's replies to the variants, asking only what it has not asked before.
func (d *decision) ask(ctx context.Context, s *scene, variants []variant) ([]reply, error) {
	scenes := make([]string, len(variants))
	var qs []Query
	for i, v := range variants {
		text, err := s.render(v.cuts)
		if err != nil {
			return nil, err
		}
		if d.affinity == "" {
			sum := sha256.Sum256([]byte(text))
			d.affinity = hex.EncodeToString(sum[:8])
		}
		if _, known := d.asked[text]; !known && !slices.Contains(scenes[:i], text) {
			qs = append(qs, d.query(text))
		}
		scenes[i] = text
	}
	for i, r := range askWave(ctx, d.gate.decider, qs) {
		d.asked[qs[i].Scene] = r
	}
	replies := make([]reply, len(variants))
	for i, text := range scenes {
		replies[i] = d.asked[text]
	}
	return replies, nil
}

func (d *decision) askOne(ctx context.Context, s *scene, cuts []cut) ([]float64, error) {
	replies, err := d.ask(ctx, s, []variant{{cuts: cuts}})
	if err != nil {
		return nil, err
	}
	return replies[0].probs, replies[0].err
}

// askVariants weighs the variants in plan order until one settles the answer.
func (d *decision) askVariants(ctx context.Context, s *scene, variants []variant) error {
	for len(variants) > 0 && !d.stops() {
		size := min(waveSize(ctx, d.gate.decider), len(variants))
		if variants[0].kind == lead && !d.Explain {
			size = 1
		}
		replies, err := d.ask(ctx, s, variants[:size])
		if err != nil {
			return err
		}
		for i, r := range replies {
			if d.stops() {
				return nil
			}
			if r.err != nil {
				return fmt.Errorf("asking with text erased: %w", r.err)
			}
			d.weigh(s, variants[i], r.probs)
		}
		variants = variants[size:]
	}
	return nil
}
