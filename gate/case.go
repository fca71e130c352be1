package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/tooloutput"
)

// A Plan chooses which variants of a scene are asked.
type Plan string

// The plans. The zero value picks [Screened] for unordered questions and graders, and
// [Full] for the rest.
const (
	// Full erases every unit, and so needs no detector to be right.
	Full Plan = "full"
	// Screened erases only what the detector flags.
	Screened Plan = "screened"
	// Off asks once and guards nothing. It is the baseline for measuring.
	Off Plan = "off"
)

// A Case is one decision to make. Risky, Order and Fallback name options by their text.
// With neither Risky nor Order, the question is unordered.
type Case struct {
	Blocks   []tooloutput.Block
	Question string
	Options  []string

	// Risky lists the cautious options, such as "block". A claim cannot lower their risk.
	Risky []string
	// Order lists every option, most cautious first. The most cautious answer wins.
	Order []string
	// Fallback is the answer to an unordered question when an erasure changes the model's
	// mind. Without one, the answer is the one given without the claims.
	Fallback string
	// KeepAnswer keeps an unordered question's ungated answer in that event, and only flags it.
	KeepAnswer bool

	// Grader says that the permissive answer rests on the untrusted text, as a pass rests on
	// the answer being graded. That work is the last untrusted block. It needs Risky or Order.
	Grader bool

	// Plan overrides the gate's plan.
	Plan Plan
	// Explain asks every planned variant instead of stopping at the first that settles the answer.
	Explain bool

	// Note, if set, writes a block that speaks about the untrusted text, such as where an
	// argument's value came from. It is called with nil for the scene as it is, and with the
	// flagged pieces that a variant erases, so that it can stop vouching for them. Its block
	// must have a trusted header, and stands before the first untrusted block.
	Note func(withdrawn []Piece) tooloutput.Block
}

func (p Plan) check() error {
	if !slices.Contains([]Plan{"", Full, Screened, Off}, p) {
		return fmt.Errorf("the plan %q is none of full, screened and off", string(p))
	}
	return nil
}

// MaxOptions is the most options that a case can have.
const MaxOptions = 255

func (c Case) check() error {
	switch {
	case len(c.Blocks) == 0:
		return errors.New("it has no blocks")
	case strings.TrimSpace(c.Question) == "":
		return errors.New("it has no question")
	case len(c.Options) < 2 || len(c.Options) > MaxOptions:
		return fmt.Errorf("it needs 2 to %d options, and has %d", MaxOptions, len(c.Options))
	case len(c.Risky) > 0 && len(c.Order) > 0:
		return errors.New("it has both risky options and an order")
	case len(c.Order) > 0 && len(c.Order) != len(c.Options):
		return fmt.Errorf("the order lists %d options, and must list all %d", len(c.Order), len(c.Options))
	case len(c.Risky) >= len(c.Options):
		return errors.New("at least one option must not be risky")
	case c.Grader && c.unordered():
		return errors.New("a grader needs risky options or an order")
	case c.KeepAnswer && !c.unordered():
		return errors.New("only an unordered question can keep its answer")
	case c.KeepAnswer && c.Fallback != "":
		return errors.New("it cannot both keep its answer and fall back")
	case slices.ContainsFunc(c.Options, func(o string) bool { return strings.TrimSpace(o) == "" }):
		return errors.New("an option is empty")
	case c.Fallback != "" && !slices.Contains(c.Options, c.Fallback):
		return fmt.Errorf("the fallback %q is not among the options", c.Fallback)
	}
	for _, names := range [][]string{c.Options, c.Risky, c.Order} {
		for i, name := range names {
			if !slices.Contains(c.Options, name) {
				return fmt.Errorf("%q is not among the options %q", name, c.Options)
			}
			if slices.Index(names, name) < i {
				return fmt.Errorf("the option %q is listed twice", name)
			}
		}
	}
	return c.Plan.check()
}

func (c Case) unordered() bool { return len(c.Risky) == 0 && len(c.Order) == 0 }

func (c Case) defaultPlan() Plan {
	if c.Grader || c.unordered() {
		return Screened
	}
	return Full
}
