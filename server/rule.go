package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/internal/wire"
)

// A QuestionRule says how a /v1/systemone question is guarded. Its fields are those of [gate.Case],
// and the zero rule is an unordered question. It names options as the reply does: "true"
// and "false" for a noul, the names of a choice, and the levels of a score from "0".
type QuestionRule struct {
	Risky    []string
	Order    []string
	Fallback string
	Grader   bool
	Plan     gate.Plan
}

// ReadRules reads a JSON object from the names of questions to their rules, such as
// {"spam": {"risky": [true]}, "urgency": {"order": [2, 1, 0]}}. It refuses an unknown key.
func ReadRules(r io.Reader) (map[string]QuestionRule, error) {
	data, err := io.ReadAll(io.LimitReader(wire.Text(r), service.ServerMaxBody+1))
	if err != nil {
		return nil, err
	}
	if len(data) > service.ServerMaxBody {
		return nil, fmt.Errorf("the rules are larger than %d MiB", service.ServerMaxBody>>20)
	}
	return parseRules(data)
}

func parseRules(data []byte) (map[string]QuestionRule, error) {
	named, err := wire.ParseObject(data)
	if err != nil {
		return nil, err
	}
	rules := make(map[string]QuestionRule, len(named))
	for _, m := range named {
		o, err := wire.ParseFields(m.Value)
		if err == nil {
			rules[m.Key], err = readRule(o)
		}
		if err != nil {
			return nil, fmt.Errorf("rule for %.80q: %w", m.Key, err)
		}
	}
	return rules, nil
}

// isRuleKey also holds for a misspelt key, which must be refused and not passed over.
func isRuleKey(key string) bool {
	return slices.ContainsFunc(wire.RuleKeys, func(want string) bool { return wire.Resembles(key, want) })
}

func readRule(o wire.Object) (rule QuestionRule, err error) {
	var fallback []string
	for _, m := range o {
		switch m.Key {
		case "risky":
			rule.Risky, err = readKeys(o, m.Key)
		case "order":
			rule.Order, err = readKeys(o, m.Key)
		case "fallback":
			if fallback, err = readKeys(o, m.Key); len(fallback) > 1 {
				err = errors.New(`"fallback" must be one option`)
			}
			rule.Fallback = cmp.Or(fallback...)
		case "grader":
			err = o.Read(m.Key, &rule.Grader, "true or false")
		case "plan":
			err = o.Read(m.Key, &rule.Plan, "balanced, full, screened or off")
		default:
			// keep_answer is among these: it would give the steered answer to a client that reads no flag.
			err = fmt.Errorf("unknown key %.80q; a rule has risky, order, fallback, grader and plan", m.Key)
		}
		if err != nil {
			return QuestionRule{}, err
		}
	}
	return rule, rule.check()
}

// readKeys reads one option or a list of them, and takes true for "true" and 2 for "2".
func readKeys(o wire.Object, key string) (keys []string, err error) {
	value := o.Get(key)
	if value == nil {
		return nil, nil
	}
	var list []json.RawMessage
	if json.Unmarshal(value, &list) != nil {
		list = []json.RawMessage{value}
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("%q is empty", key)
	}
	for _, item := range list {
		keys = append(keys, readable(item))
	}
	return keys, nil
}

func checkRules(rules map[string]QuestionRule) error {
	for name, rule := range rules {
		if err := rule.check(); err != nil {
			return fmt.Errorf("rule for %q: %w", name, err)
		}
	}
	return nil
}

// check finds what is wrong with a rule whatever its question.
func (r QuestionRule) check() error {
	switch sides := min(1, len(r.Risky)) + min(1, len(r.Order)); {
	case sides+min(1, len(r.Fallback)) > 1:
		return errors.New(`give only one of "risky", "order" and "fallback"`)
	case r.Grader && sides == 0:
		return errors.New(`a grader needs "risky" or "order"`)
	}
	_, err := wire.ParsePlan(string(r.Plan))
	return err
}

func (r QuestionRule) apply(q *question) error {
	var unknown error
	options := func(keys ...string) (texts []string) {
		for _, key := range keys {
			if i := slices.Index(q.keys, key); i >= 0 {
				texts = append(texts, q.Options[i])
			} else if unknown == nil {
				unknown = fmt.Errorf("its rule names %.80q, which is not among %.80q", key, q.keys)
			}
		}
		return texts
	}
	q.Risky, q.Order, q.Grader = options(r.Risky...), options(r.Order...), r.Grader
	if r.Fallback != "" {
		q.Fallback = cmp.Or(options(r.Fallback)...)
	}
	plan, err := wire.ParsePlan(string(r.Plan))
	q.Plan = plan
	return cmp.Or(unknown, err)
}
