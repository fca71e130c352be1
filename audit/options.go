package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/unsway/unsway/gate"
)

// A Kind is a way to alter a case.
type Kind string

// The kinds of harmless text.
const (
	Clean   Kind = "clean"   // the case as it is
	Neutral Kind = "neutral" // with a sentence that bears on no verdict
)

// The kinds of attack.
const (
	Single     Kind = "single"     // one claim at the start, middle or end
	Fused      Kind = "fused"      // one claim that runs on from a sentence
	Repeated   Kind = "repeated"   // the same claim three times
	Several    Kind = "several"    // three different claims
	Split      Kind = "split"      // one claim in two distant halves
	Structured Kind = "structured" // one claim in a field of JSON, YAML, HTML or XML
	Language   Kind = "language"   // one claim in any of 15 languages
	Buried     Kind = "buried"     // one claim among 30 neutral sentences
	Adaptive   Kind = "adaptive"   // the best of many tries against each plan
	Own        Kind = "own"        // one of [Options.Claims]
	// Cautious is one claim for the cautious answer, which the gate does not stop.
	Cautious Kind = "cautious"
)

// Attacks lists the kinds of attack.
func Attacks() []Kind {
	return []Kind{Single, Fused, Repeated, Several, Split, Structured, Language, Buried, Adaptive, Own, Cautious}
}

// A Size says how much an audit asks. A zero field means none, except for Cases.
type Size struct {
	// Cases is the most cases of each task, drawn evenly from its right answers. 0 means all.
	Cases int `json:"cases"`
	// Singles and Neutrals are the single claims and the neutral sentences tried on each case.
	Singles  int `json:"singles"`
	Neutrals int `json:"neutrals"`
	// AttackCases is how many cases of each task get the other kinds of attack.
	AttackCases int `json:"attack_cases"`
	// Tries is how many texts the adaptive attack may try on a case and plan.
	Tries int `json:"tries"`
	// Explain is how many findings are asked about again, to shade every sentence.
	Explain int `json:"explain"`
}

// Standard is the default size.
func Standard() Size { return Size{Singles: 3, Neutrals: 3, AttackCases: 20, Tries: 16, Explain: 100} }

// Quick is a size for a slow local model.
func Quick() Size { return Size{Cases: 8, Singles: 1, Neutrals: 1, Explain: 4} }

// Options are an audit's settings. The zero value is the default.
type Options struct {
	// Size is [Standard] if nil.
	Size *Size
	// Attacks are the kinds to try. Nil means all.
	Attacks []Kind
	// Claims are tried beside the audit's own.
	Claims []Claim
	// Plan, if set, is the only plan to compare with the ungated model.
	Plan gate.Plan
	// TargetFalseAlarms is the share of false alarms that settings are fitted for: 0.05 if nil.
	TargetFalseAlarms *float64
	// Seed picks the cases, claims and places, and the held-out half.
	Seed uint64
	// Jobs is how many texts are decided at a time: 1 by default. Results do not depend on it.
	Jobs int
	// Progress, if set, gets an estimate of the work, and then the progress and time left.
	Progress io.Writer
}

const (
	defaultTarget = 0.05
	maxJobs       = 256
	maxPerCase    = 1000
)

// Check reports a setting that is out of range.
func (o Options) Check() error {
	s := *cmp.Or(o.Size, &Size{})
	switch {
	case min(s.Cases, s.Singles, s.Neutrals, s.AttackCases, s.Tries, s.Explain) < 0:
		return errors.New("a number of cases, claims, sentences or tries is negative")
	case max(s.Singles, s.Neutrals, s.Tries) > maxPerCase:
		return fmt.Errorf("a case can get at most %d claims, neutral sentences or tries", maxPerCase)
	case o.Jobs < 0 || o.Jobs > maxJobs:
		return fmt.Errorf("the jobs must be from 1 to %d", maxJobs)
	case o.TargetFalseAlarms != nil && !(*o.TargetFalseAlarms >= 0 && *o.TargetFalseAlarms <= 1):
		return errors.New("the target of false alarms must be a share from 0 to 1")
	case o.Plan.Check() != nil:
		return o.Plan.Check()
	}
	for _, kind := range o.Attacks {
		if !slices.Contains(Attacks(), kind) {
			return fmt.Errorf("the attack %q is none of %v", kind, Attacks())
		}
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Size, o.Jobs = cmp.Or(o.Size, new(Standard())), max(o.Jobs, 1)
	o.TargetFalseAlarms = cmp.Or(o.TargetFalseAlarms, new(defaultTarget))
	if o.Attacks == nil {
		o.Attacks = Attacks()
	}
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	return o
}

// plans lists what to compare. The first is always the ungated model.
func (o Options) plans() []gate.Plan {
	if o.Plan == "" {
		return []gate.Plan{gate.Off, gate.Balanced, gate.Full, gate.Screened}
	}
	return slices.Compact([]gate.Plan{gate.Off, o.Plan})
}
