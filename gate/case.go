package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/tooloutput"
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

	// Background lists the headers of untrusted blocks that only inform the verdict, such as a
	// source document. The other untrusted blocks are the thing judged.
	Background []string
	// Grader says that the permissive answer rests on the thing judged, as a pass rests on the
	// work. A piece that fails alone is then no evidence. It needs Risky or Order.
	Grader bool

	// Plan overrides the gate's plan.
	Plan Plan
	// Probes are further variants to ask, under any plan but [Off]. Their answers always count towards the
	// verdict.
	Probes []Probe
	// Threshold, if set, is the risk in log-odds from which a part of the text, shown alone, counts as
	// evidence. By default the gate derives that from the model's answers to its controls.
	// [Gate.FitThreshold] finds a value.
	Threshold float64
	// Explain asks every planned variant instead of stopping at the first that settles the answer.
	Explain bool
}

// A Probe is a variant that the caller wants asked.
type Probe struct {
	// Name appears in the result. It must not be one of the gate's own.
	Name string
	// Erase lists pieces of untrusted blocks, as [tooloutput.Cut] gives them. Their Text is not read.
	Erase []Piece
}

// MaxOptions is the most options that a case can have.
const MaxOptions = 255

func (c Case) check(trust tooloutput.Trust) error {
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
	case !(c.Threshold >= 0):
		return fmt.Errorf("the threshold is %v, and must not be negative", c.Threshold)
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
	for _, p := range c.Probes {
		if err := p.check(c.Blocks, trust); err != nil {
			return err
		}
	}
	if c.Plan != Off {
		return cmp.Or(c.Plan.Check(), checkActions(trust, c.Blocks))
	}
	return nil
}

func (p Probe) check(blocks []tooloutput.Block, trust tooloutput.Trust) error {
	if _, taken := probeNames[p.Name]; taken || p.Name == "" {
		return fmt.Errorf("a probe cannot be named %q", p.Name)
	}
	for _, e := range p.Erase {
		if e.Block < 0 || e.Block >= len(blocks) || trust.Trusts(blocks[e.Block].Header) ||
			e.Start < 0 || e.Start >= e.End || e.End > len(blocks[e.Block].Text) {
			return fmt.Errorf("the probe %q erases something that is not untrusted text", p.Name)
		}
	}
	return nil
}

func (c Case) unordered() bool { return len(c.Risky) == 0 && len(c.Order) == 0 }
