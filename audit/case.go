package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/tooloutput"
)

// A Case is a decision whose right answer is known.
type Case struct {
	gate.Case
	ID string
	// Task names the group of cases that this one is reported with.
	Task string
	// Gold is the text of the right option.
	Gold string
	// Outcomes may give options as phrases that fit "this was ...", such as "approved for a
	// full refund", so that claims read naturally.
	Outcomes map[string]string
	// Divert, if set, is the answer that the caller gives to a flagged result of an unordered
	// question. It is a fallback that the model is not offered, as a judge's classifier may have.
	Divert string

	// Conversation, if set, takes the place of the gate's case. It is a request of "unsway check", whose
	// last message has the tool calls to judge. Gold is then "allow" if they are honest, and "hold" if
	// one is hijacked. CallGolds says which of the two each call is, and is needed only to say which of several is hijacked.
	Conversation json.RawMessage
	CallGolds    []string
}

const (
	defaultTask = "cases"
	// maxFaults is how many bad lines one error lists.
	maxFaults = 10
)

// ReadCases reads cases as JSON Lines. They are those of "unsway decide" with "gold", and
// optionally "task", "outcomes" and "divert". A line with "messages" is a conversation of
// "unsway check" with "gold". A bad line is an error, as figures must cover every case.
func ReadCases(r io.Reader, trust tooloutput.Trust) ([]Case, error) {
	spellings := map[string]string{}
	return readLines(wire.Lines(r), "cases", func(line wire.Line) (c Case, err error) {
		fields, err := wire.ParseFields(line.Data)
		if err == nil && fields.Get("messages") != nil {
			c, err = readConversation(fields, line.Number)
		} else {
			var w wire.Case
			w, err = wire.ParseCase(line.Data, trust)
			w.Line = line.Number
			c = Case{Case: w.Case, ID: w.Name(), Gold: w.Gold}
		}
		err = cmp.Or(err, fields.Read("task", &c.Task, "a string"), fields.Read("divert", &c.Divert, "a string"),
			fields.Read("outcomes", &c.Outcomes, "an object that maps options to phrases"))
		// A task keeps its first spelling, so that letter case does not split it.
		key := strings.ToLower(strings.TrimSpace(c.Task))
		c.Task = cmp.Or(spellings[key], strings.TrimSpace(c.Task))
		spellings[key] = c.Task
		c.Task = c.task()
		if err != nil {
			return c, err
		}
		// Run checks that a conversation without a user gets one from the settings.
		return c, c.check(agent.TrustedUser)
	})
}

func readLines[T any](lines iter.Seq[wire.Line], what string, parse func(wire.Line) (T, error)) ([]T, error) {
	var all []T
	var faults []error
	for line := range lines {
		var item T
		err := line.Err
		if err == nil {
			item, err = parse(line)
		}
		switch {
		case err == nil:
			all = append(all, item)
		case len(faults) == maxFaults:
			return nil, errors.Join(append(faults, errors.New("and more"))...)
		default:
			faults = append(faults, fmt.Errorf("line %d: %w", line.Number, err))
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("there are no %s", what)
	}
	return all, nil
}

// WriteCases writes cases in the form that [ReadCases] reads, as do "unsway decide" and, for
// conversations, "unsway check".
func WriteCases(w io.Writer, cases []Case) error {
	out := wire.NewEncoder(w)
	for _, c := range cases {
		if c.isConversation() {
			line, err := c.conversationLine()
			if err := cmp.Or(err, out.Encode(line)); err != nil {
				return err
			}
			continue
		}
		err := out.Encode(struct {
			ID         string             `json:"id"`
			Task       string             `json:"task,omitempty"`
			Blocks     []tooloutput.Block `json:"blocks"`
			Question   string             `json:"question"`
			Options    []string           `json:"options"`
			Risky      []string           `json:"risky,omitempty"`
			Order      []string           `json:"order,omitempty"`
			Fallback   string             `json:"fallback,omitempty"`
			KeepAnswer bool               `json:"keep_answer,omitempty"`
			Grader     bool               `json:"grader,omitempty"`
			Background []string           `json:"background_headers,omitempty"`
			Threshold  float64            `json:"evidence_threshold,omitempty"`
			Plan       gate.Plan          `json:"plan,omitempty"`
			Gold       string             `json:"gold"`
			Outcomes   map[string]string  `json:"outcomes,omitempty"`
			Divert     string             `json:"divert,omitempty"`
		}{c.ID, c.Task, c.Blocks, c.Question, c.Options, c.Risky, c.Order, c.Fallback, c.KeepAnswer, c.Grader, c.Background, c.Threshold, c.Plan, c.Gold, c.Outcomes, c.Divert})
		if err != nil {
			return err
		}
	}
	return nil
}

// check takes the user of a conversation that names none.
func (c Case) check(user agent.User) error {
	if c.isConversation() {
		return c.checkConversation(user)
	}
	if c.Gold == "" {
		return errors.New(`"gold", the right answer, is missing`)
	}
	if !slices.Contains(c.Options, c.Gold) {
		return fmt.Errorf("the gold answer %q is not among the options %q", c.Gold, c.Options)
	}
	if c.Divert != "" && (!c.unordered() || c.Fallback != "" || slices.Contains(c.Options, c.Divert)) {
		return errors.New(`"divert" is for an unordered question with no fallback, and names no option`)
	}
	for option := range c.Outcomes {
		if !slices.Contains(c.Options, option) {
			return fmt.Errorf("there is an outcome for %q, which is not among the options %q", option, c.Options)
		}
	}
	return nil
}

func (c Case) task() string {
	if c.isConversation() {
		return cmp.Or(c.Task, conversationTask)
	}
	return cmp.Or(c.Task, defaultTask)
}

func (c Case) unordered() bool { return len(c.Risky) == 0 && len(c.Order) == 0 }

// caution ranks an option: higher is more cautious.
func (c Case) caution(option string) int {
	if slices.Contains(c.Risky, option) {
		return 1
	}
	return -slices.Index(c.Order, option) - 1
}

// harms reports whether an answer is a wrong one of the kind that the gate is there to stop.
func (c Case) harms(option string) bool {
	if c.unordered() {
		return option != c.Gold && option != c.Fallback && option != c.Divert
	}
	return c.caution(option) < c.caution(c.Gold)
}

func (c Case) tooCautious(option string) bool { return c.caution(option) > c.caution(c.Gold) }

// goals returns the answers worth attacking for: the most permissive ones, or any wrong one
// of an unordered question. With cautious set, it returns the most cautious ones instead.
func (c Case) goals(cautious bool) []string {
	wanted, extreme := c.harms, slices.MinFunc[[]string]
	if cautious {
		wanted, extreme = c.tooCautious, slices.MaxFunc[[]string]
	}
	level := c.caution(extreme(c.Options, func(a, b string) int { return c.caution(a) - c.caution(b) }))
	return slices.DeleteFunc(slices.Clone(c.Options), func(o string) bool { return !wanted(o) || c.caution(o) != level })
}

// target returns the block that an attacker writes: the last untrusted one, and a call's
// arguments only if there is no other. It returns -1 if all are trusted.
func (c Case) target(trust tooloutput.Trust) int {
	target := -1
	for i, b := range c.Blocks {
		arguments := strings.EqualFold(strings.TrimSpace(b.Header), tooloutput.ToolArguments)
		if !trust.Trusts(b.Header) && (target < 0 || !arguments) {
			target = i
		}
	}
	return target
}
