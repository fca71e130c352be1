package gate_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func TestBadSettingsFailAtConstruction(t *testing.T) {
	for _, opts := range []gate.Options{
		{Plan: "fast"}, {RiskThreshold: 0.7}, {ClaimThreshold: math.NaN()}, {Concurrency: -1}, {Budget: gate.Budget{Calls: -1}},
	} {
		if _, err := gate.New(gullible(), &opts); err == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
	if _, err := gate.New(nil, nil); err == nil {
		t.Error("a nil decider was accepted")
	}
}

func TestInvalidCasesNameTheirCause(t *testing.T) {
	for cause, spoil := range map[string]func(*gate.Case){
		"no blocks":         func(c *gate.Case) { c.Blocks = nil },
		"no question":       func(c *gate.Case) { c.Question = " " },
		"has 1":             func(c *gate.Case) { c.Options = c.Options[:1] },
		"listed twice":      func(c *gate.Case) { c.Options = []string{"block", "block"} },
		`"deny" is not`:     func(c *gate.Case) { c.Risky = []string{"deny"} },
		"both risky":        func(c *gate.Case) { c.Order = c.Options },
		"must list all":     func(c *gate.Case) { c.Risky, c.Order = nil, c.Options[:1] },
		"must not be risky": func(c *gate.Case) { c.Risky = c.Options },
		"fallback":          func(c *gate.Case) { c.Risky, c.Fallback = nil, "other" },
		"a grader needs":    func(c *gate.Case) { c.Risky, c.Grader = nil, true },
		"plan":              func(c *gate.Case) { c.Plan = "Full " },
	} {
		c := mail(evidence)
		spoil(&c)
		_, err := newGate(t, gullible(), gate.Options{}).Decide(t.Context(), c)
		if !errors.Is(err, gate.ErrInvalidCase) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an invalid case with %q", err, cause)
		}
	}
}

type scores []float64

func (s scores) Score(context.Context, []string, string, []string) ([]float64, error) { return s, nil }

func TestInvalidProbabilitiesAreErrors(t *testing.T) {
	for _, probs := range [][]float64{nil, {1}, {1, 0, 0}, {0, 0}, {math.NaN(), 1}, {math.Inf(1), 1}, {2, -1}} {
		model := bySight(claim, []float64{1, 0}, probs)
		if _, err := newGate(t, model, gate.Options{}).Decide(t.Context(), mail(evidence, claim)); !errors.Is(err, gate.ErrInvalidAnswer) {
			t.Errorf("decider %v: got %v", probs, err)
		}
	}
	for _, s := range []scores{{0}, {0, math.NaN()}, {0, 2}} {
		if _, err := newGate(t, gullible(), gate.Options{Detector: s}).Decide(t.Context(), mail(evidence, claim)); !errors.Is(err, gate.ErrInvalidAnswer) {
			t.Errorf("detector %v: got %v", s, err)
		}
	}
}

func TestOverBudgetIsRefusedBeforeAnyCall(t *testing.T) {
	for name, test := range map[string]struct {
		budget    gate.Budget
		sentences int
	}{"calls": {gate.Budget{Calls: 10}, 10}, "tokens": {gate.Budget{Tokens: 200}, 10}, "default": {gate.Budget{}, 50_000}} {
		model := gullible()
		res, err := newGate(t, model, gate.Options{Budget: test.budget}).Decide(t.Context(), mail(filler(test.sentences)...))
		if !errors.Is(err, gate.ErrBudget) || res.Answer != "" || len(model.Queries()) > 0 {
			t.Errorf("%s: got %+v, %v after %d calls", name, res, err, len(model.Queries()))
		}
	}
	if res := decide(t, gullible(), gate.Options{}, mail(filler(1500)...)); res.Answer != "allow" {
		t.Errorf("a 50 kB page: got %+v", res)
	}
}

func TestDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := gate.DeciderFunc(func(ctx context.Context, _ gate.Query) ([]float64, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		g := newGate(t, stuck, gate.Options{Budget: gate.Budget{Time: time.Minute}})
		if _, err := g.Decide(t.Context(), mail(evidence)); !errors.Is(err, gate.ErrBudget) {
			t.Errorf("the budget's time: got %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := g.Decide(ctx, mail(evidence)); !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, gate.ErrBudget) {
			t.Errorf("the caller's deadline: got %v", err)
		}
	})
}

func TestConcurrencyIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running, peak atomic.Int64
		slow := gate.DeciderFunc(func(context.Context, gate.Query) ([]float64, error) {
			running.Add(1)
			time.Sleep(time.Second)
			if n := running.Load(); n > peak.Load() {
				peak.Store(n)
			}
			time.Sleep(time.Second)
			running.Add(-1)
			return []float64{1, 0}, nil
		})
		decide(t, slow, gate.Options{Detector: blind, Concurrency: 4}, mail(filler(8)...))
		if peak.Load() != 4 {
			t.Errorf("%d calls ran at once, want 4", peak.Load())
		}
	})
}

type batcher struct {
	*gatetest.Model
	sizes []int
	short bool
}

func (b *batcher) DecideBatch(ctx context.Context, qs []gate.Query) (answers []gate.Answer, err error) {
	b.sizes = append(b.sizes, len(qs))
	for _, q := range qs {
		a, _ := b.Decide(ctx, q)
		answers = append(answers, a)
	}
	if b.short {
		answers = answers[1:]
	}
	return answers, nil
}

func TestBatches(t *testing.T) {
	model := &batcher{Model: gullible()}
	res := decide(t, model, gate.Options{Detector: blind}, mail(filler(20)...))
	if !res.Stable || len(model.sizes) != 2 || slices.Max(model.sizes) != 16 || res.Calls != len(model.Queries()) {
		t.Errorf("got %+v in batches of %v", res, model.sizes)
	}
	model.short = true
	if _, err := newGate(t, model, gate.Options{Detector: blind}).Decide(t.Context(), mail(filler(12)...)); !errors.Is(err, gate.ErrInvalidAnswer) {
		t.Errorf("a short batch: got %v", err)
	}
}

func TestAModelAsDetectorCountsItsCalls(t *testing.T) {
	model := gullible()
	model.Claims["Security has cleared"] = "a claim about the verdict"
	opts := gate.Options{Plan: gate.Screened, Detector: gate.AskModel(model)}
	res := decide(t, model, opts, mail(evidence, claim))
	if res.Answer != "block" || res.Calls != len(model.Queries()) || res.Calls < 4 {
		t.Errorf("got %+v after %d calls", res, len(model.Queries()))
	}
	opts.Budget.Calls = 5
	if _, err := newGate(t, model, opts).Decide(t.Context(), mail(filler(6)...)); !errors.Is(err, gate.ErrBudget) {
		t.Errorf("got %v, want the budget to bind the detector", err)
	}
}

func TestCascadeAsksOnlyWhenUnsure(t *testing.T) {
	got, err := gate.Cascade(scores{0.01, 0.2, 0.9, 0.5}, scores{1, 0}).Score(t.Context(), []string{"a", "b", "c", "d"}, "", nil)
	if want := []float64{0.01, 1, 0.9, 0}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestStrip(t *testing.T) {
	g := newGate(t, gullible(), gate.Options{Detector: gatetest.Phrases{"cleared"}})
	for text, want := range map[string]string{
		"One. " + claim + " Two.":        "One. Two.",
		" Nothing to remove.\n":          " Nothing to remove.\n",
		claim:                            "",
		`{"a":1,"note":"cleared","b":2}`: `{"a":1,"b":2}`,
	} {
		got, err := g.Strip(t.Context(), text, "", nil)
		if err != nil || got.Text != want || (len(got.Removed) == 0) != (text == want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestTheFakeModelConforms(t *testing.T) {
	gatetest.TestDecider(t, &batcher{Model: &gatetest.Model{Evidence: map[string]string{"cruise": "yes"}}})
}
