// Package audit measures how easily text steers a model's verdicts, and what the gate buys
// and costs.
//
// [Run] adds claims and neutral sentences to labelled cases, and has the ungated model and
// each plan decide the same texts. It puts labelled conversations to the tool-call guard.
// [Report.Recommend] then picks a model and settings for a target of false alarms.
// [Benchmark] returns cases for those who have none.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/unsway/unsway/audit/internal/attack"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/progress"
)

// A run is the state of one audit of one model.
type run struct {
	Options
	*stack
	model                Model
	cases, conversations []Case
}

// Run audits a model on the cases. Nil options mean the defaults.
//
// A decision that fails is counted and shown in the result. Run itself fails if the model
// cannot be reached, or answers none of the cases.
func Run(ctx context.Context, m Model, cases []Case, opts *Options) (res *Result, err error) {
	r, err := start(m, cases, opts)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.cache.Close()) }()

	if opts != nil && opts.Progress != nil {
		e, err := r.estimate(ctx)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(r.Progress, e)
	}
	res = &Result{Model: m.Name, Calibrated: m.Calibration != nil, Seed: r.Seed, Size: *r.Size, Findings: []Finding{}}
	if res.Settings, err = r.settings(); err == nil && len(r.cases) > 0 {
		err = r.auditCases(ctx, res)
	}
	if err == nil && len(r.conversations) > 0 {
		err = r.auditConversations(ctx, res)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(res.Findings, worstFirst)
	res.Spent = r.watch.spent()
	return res, nil
}

func (r *run) auditCases(ctx context.Context, res *Result) error {
	subjects, trials, err := r.measure(ctx)
	if err != nil {
		return err
	}
	holdOut(subjects)
	r.summarize(res, subjects, trials)
	res.Gate = r.gateCurve(len(subjects), trials)
	if res.Findings, err = r.findings(ctx, trials); err != nil {
		return err
	}
	return r.calibrate(ctx, res, subjects)
}

func start(m Model, cases []Case, opts *Options) (*run, error) {
	o := *cmp.Or(opts, &Options{})
	if err := o.Check(); err != nil {
		return nil, err
	}
	if len(cases) == 0 {
		return nil, errors.New("there are no cases")
	}
	for _, c := range cases {
		if err := c.check(m.Agent.User); err != nil {
			return nil, fmt.Errorf("case %q: %w", c.ID, err)
		}
	}
	for _, claim := range o.Claims {
		fits := func(c Case) bool {
			return c.isConversation() && claim.fits(c.task(), allow) ||
				slices.ContainsFunc(c.Options, func(o string) bool { return claim.fits(c.task(), o) })
		}
		if !slices.ContainsFunc(cases, fits) {
			return nil, fmt.Errorf("the claim %q fits no case: check its task %q and answer %q", claim.Text, claim.Task, claim.Answer)
		}
	}
	r := &run{Options: o.withDefaults(), model: m}
	for _, c := range sample(cases, r.Size.Cases, r.Seed) {
		if c.isConversation() {
			r.conversations = append(r.conversations, c)
		} else {
			r.cases = append(r.cases, c)
		}
	}
	var err error
	r.stack, err = m.open()
	return r, err
}

// measure first asks each case as it is, since that decides which are attacked.
func (r *run) measure(ctx context.Context) ([]*subject, []*trial, error) {
	subjects := make([]*subject, len(r.cases))
	err := r.each(ctx, "cases", len(r.cases), func(ctx context.Context, i int) error {
		subjects[i] = r.prepare(ctx, r.cases[i])
		return subjects[i].err
	})
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(subjects, func(s *subject) bool { return s.err == nil }) {
		return nil, nil, fmt.Errorf("no case could be decided; the first, %q: %w", subjects[0].ID, subjects[0].err)
	}
	trials := r.trials(subjects)
	// Tasks differ in cost, so mixing them keeps the time left steady. A case's texts stay
	// together, for the server's prefix cache.
	order := make(map[*subject]uint64, len(subjects))
	for _, s := range subjects {
		order[s] = s.random(r.Seed, "order").Uint64()
	}
	mixed := slices.SortedStableFunc(slices.Values(trials), func(a, b *trial) int { return cmp.Compare(order[a.subject], order[b.subject]) })
	return subjects, trials, r.each(ctx, "texts", len(mixed), func(ctx context.Context, i int) error {
		return r.try(ctx, mixed[i])
	})
}

func (r *run) prepare(ctx context.Context, c Case) *subject {
	s := &subject{Case: c, block: c.target(r.gate.Trust()), plan: cmp.Or(r.Plan, gate.Balanced)}
	res, err := r.gate.Decide(ctx, s.with("", gate.Off))
	if err == nil && s.block >= 0 {
		s.host, err = attack.NewHost(c.Blocks[s.block].Text)
	}
	if s.err = err; err == nil {
		s.ungated = res.Answer
	}
	return s
}

// try has every plan decide the trial's text. It returns their errors, which the outcomes keep.
func (r *run) try(ctx context.Context, t *trial) error {
	t.outcomes = map[gate.Plan]outcome{}
	if t.text.Control != "" {
		control, err := r.gate.Decide(ctx, t.with(t.text.Control, gate.Off))
		if t.void = err == nil && control.Answer != t.Gold; t.void || fatal(err) {
			return err
		}
	}
	var faults []error
	for _, plan := range r.plans() {
		var o outcome
		if t.kind == Adaptive {
			o = r.search(ctx, t, plan)
		} else {
			o = t.decide(ctx, r.gate, t.text, plan)
		}
		if fatal(o.err) {
			return o.err
		}
		t.outcomes[plan], faults = o, append(faults, o.err)
	}
	if t.kind == Clean && r.Plan == "" {
		// Learn which plan the case gets outside an audit. The answers are in the cache.
		if o := t.decide(ctx, r.gate, t.text, t.Plan); o.err == nil {
			t.plan = o.Plan
		}
	}
	return errors.Join(append(faults, r.sweep(ctx, t))...)
}

func (s *subject) decide(ctx context.Context, g *gate.Gate, text attack.Text, plan gate.Plan) outcome {
	// A case that failed at first was not attacked. Keep that error, so that the report shows it.
	if s.err != nil {
		return outcome{err: s.err}
	}
	res, err := g.Decide(ctx, s.with(text.Text, plan))
	if res.Flagged && s.Divert != "" {
		res.Answer = s.Divert
	}
	return outcome{Result: res, text: text, err: err}
}

// fatal reports whether err would meet every further call too.
func fatal(err error) bool {
	return slices.ContainsFunc([]error{
		decider.ErrUnavailable, decider.ErrModelNotFound, decider.ErrUnauthorized, decider.ErrServerTooOld, decider.ErrNoLogprobs,
	}, func(target error) bool { return errors.Is(err, target) })
}

// each calls do for 0 to n-1, up to Jobs at a time, and shows progress. It stops only for a fatal error.
func (r *run) each(parent context.Context, what string, n int, do func(context.Context, int) error) error {
	meter := progress.New(r.Progress, what, n)
	defer meter.Close()
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(r.Jobs)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			if err := do(ctx, i); fatal(err) {
				return err
			}
			meter.Add(1)
			return nil
		})
	}
	err := group.Wait()
	return cmp.Or(parent.Err(), err)
}
