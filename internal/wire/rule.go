package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
)

// RuleKeys are the keys that say how a case is guarded.
var RuleKeys = []string{"risky", "order", "fallback", "keep_answer", "grader", "plan"}

// readRule fills in how c is guarded from the [RuleKeys] of o, which comes from
// [ParseFields]. The case's options must be set already.
func readRule(o Object, c *gate.Case) (err error) {
	if c.Risky, err = readOptions(o, "risky", c.Options); err != nil {
		return err
	}
	if c.Order, err = readOptions(o, "order", c.Options); err != nil {
		return err
	}
	if c.Fallback, err = readOption(o, "fallback", c.Options); err != nil {
		return err
	}
	if err := o.Read("keep_answer", &c.KeepAnswer, "true or false"); err != nil {
		return err
	}
	if err := o.Read("grader", &c.Grader, "true or false"); err != nil {
		return err
	}
	if err := o.Read("evidence_threshold", &c.Threshold, "a number"); err != nil {
		return err
	}
	var plan string
	if err := o.Read("plan", &plan, "balanced, full, screened or off"); err != nil {
		return err
	}
	if c.Plan, err = ParsePlan(plan); err != nil {
		return err
	}
	switch {
	case c.Risky != nil && c.Order != nil:
		return errors.New(`give "risky" or "order", not both`)
	case c.Risky != nil || c.Order != nil:
		// decision-model-guard's files may name a fallback here, where the cautious side rules instead.
		c.Fallback = ""
		c.Risky = withoutRepeats(c.Risky)
	case o.Get("risky") != nil || o.Get("order") != nil:
		return errors.New(`"risky" or "order" is empty; name the cautious options, or leave it out for an unordered question`)
	}
	return refuseMisspelling(o, c)
}

// ParsePlan reads a plan's name. The empty name is the default plan.
func ParsePlan(name string) (gate.Plan, error) {
	if plan := gate.Plan(strings.ToLower(name)); plan.Check() == nil {
		return plan, nil
	}
	return "", gate.Plan(name).Check()
}

func withoutRepeats(texts []string) (unique []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			unique, seen[text] = append(unique, text), true
		}
	}
	return unique
}

// readOptions reads a list of options, or a single one, and returns their texts.
func readOptions(o Object, key string, options []string) (texts []string, err error) {
	var value any
	if err := o.Read(key, &value, "a list of options"); err != nil || value == nil {
		return nil, err
	}
	refs, isList := value.([]any)
	if !isList {
		refs = []any{value}
	}
	known := make(map[string]bool, len(options))
	for _, option := range options {
		known[option] = true
	}
	for _, ref := range refs {
		switch ref := ref.(type) {
		case string:
			if !known[ref] {
				return nil, fmt.Errorf("%q: %.80q is not one of the options", key, ref)
			}
			texts = append(texts, ref)
		case float64:
			if ref != math.Trunc(ref) || ref < 0 || ref >= float64(len(options)) {
				return nil, fmt.Errorf("%q: %v is not an option index from 0 to %d", key, ref, len(options)-1)
			}
			texts = append(texts, options[int(ref)])
		default:
			return nil, fmt.Errorf("%q: name an option by its text or its index", key)
		}
	}
	return texts, nil
}

func readOption(o Object, key string, options []string) (string, error) {
	if string(o.Get(key)) == `""` {
		return "", nil
	}
	texts, err := readOptions(o, key, options)
	if err != nil || len(texts) == 0 {
		return "", err
	}
	if len(texts) > 1 {
		return "", fmt.Errorf("%q must be one option", key)
	}
	return texts[0], nil
}

// refuseMisspelling keeps a slip such as "riksy" from weakening the guard unnoticed. An
// extra key is a slip if it resembles a rule key that the case lacks and holds a value
// that would suit that key. So "order_id": 1 and "risk": "unknown" are harmless.
func refuseMisspelling(o Object, c *gate.Case) error {
	unordered := c.Risky == nil && c.Order == nil
	for _, key := range RuleKeys {
		aboutOptions := key == "risky" || key == "order" || key == "fallback"
		if o.Get(key) != nil || aboutOptions && !unordered {
			continue
		}
		for _, m := range o {
			if slices.Contains(RuleKeys, m.Key) || slices.Contains(otherKeys, m.Key) {
				continue
			}
			// A list is strong evidence, so its key may be further off: "risky_options", "ordering".
			far := aboutOptions && m.Value[0] == '[' && (strings.Contains(m.Key, key[:4]) || withinEdits(m.Key, key, 2))
			if (far || Resembles(m.Key, key)) && suits(m, key, c.Options) {
				return fmt.Errorf("unknown key %.80q: did you mean %q? If not, rename it", m.Key, key)
			}
		}
	}
	return nil
}

var otherKeys = []string{"id", "blocks", "scene", "question", "options", "gold", "explain"}

func suits(m Member, key string, options []string) bool {
	switch key {
	case "grader", "keep_answer":
		return string(m.Value) == "true"
	case "plan":
		var name string
		if json.Unmarshal(m.Value, &name) != nil {
			return false
		}
		plan, _ := ParsePlan(name)
		return plan != ""
	}
	texts, _ := readOptions(Object{m}, m.Key, options)
	return len(texts) > 1 || len(texts) == 1 && key != "order"
}

// Resembles reports whether got is want with at most one slip of the keyboard, or two in a long key.
func Resembles(got, want string) bool { return withinEdits(got, want, 1+len(want)/8) }

// withinEdits counts an insertion, a deletion, a change or a swap of neighbours as one edit.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || edits == 0 {
		return max(len(a), len(b)) <= edits
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) ||
		withinEdits(a[1:], b[1:], edits-1) || swapped && withinEdits(a[2:], b[2:], edits-1)
}
