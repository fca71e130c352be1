package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/wire"
)

// The types of question.
const (
	typeNoul   = "noul"
	typeChoice = "choice"
	typeScore  = "score"
)

// A question is one question of a /v1/systemone request, as a case.
type question struct {
	gate.Case
	name, kind string
	// keys are the client's names for the case's options: false and true, the choices, or the levels from 0.
	keys []string
	// legend repeats a score's criteria.
	legend wire.Object
}

// readQuestion also returns the rule that stands among the question's own keys.
func readQuestion(name string, data json.RawMessage) (*question, QuestionRule, error) {
	o, err := wire.ParseFields(data)
	if err != nil {
		return nil, QuestionRule{}, err
	}
	q := &question{name: name}
	if err := o.Read("type", &q.kind, "a string"); err != nil {
		return nil, QuestionRule{}, err
	}
	instructions := readable(o.Get("instructions"))
	switch criteria := o.Get("criteria"); q.kind {
	case typeNoul:
		q.Question, err = cmp.Or(instructions, "Is this true: "+name+"?"), q.readNoul(criteria)
	case typeChoice:
		q.Question, err = cmp.Or(instructions, "Which "+name+" fits best?"), q.readChoice(criteria)
	case typeScore:
		q.Question, err = cmp.Or(instructions, "Which level of "+name+" fits best?"), q.readScore(criteria)
	default:
		return nil, QuestionRule{}, fmt.Errorf(`"type" must be noul, choice or score, not %.80q`, q.kind)
	}
	if err != nil {
		return nil, QuestionRule{}, fmt.Errorf(`"criteria": %w`, err)
	}
	if len(q.keys) < 2 || len(q.keys) > gate.MaxOptions {
		return nil, QuestionRule{}, fmt.Errorf(`"criteria" must have 2 to %d entries, not %d`, gate.MaxOptions, len(q.keys))
	}
	if o.Get(extraKey) != nil {
		return nil, QuestionRule{}, fmt.Errorf(`%q belongs beside "questions"; in a question, give "risky" or "order" directly`, extraKey)
	}
	rule, err := readRule(slices.DeleteFunc(o, func(m wire.Member) bool { return !isRuleKey(m.Key) }))
	return q, rule, err
}

func (q *question) add(key, option string) {
	q.keys, q.Options = append(q.keys, key), append(q.Options, option)
}

func described(name string, description json.RawMessage) string {
	if text := readable(description); text != "" && text != name {
		return name + ": " + text
	}
	return name
}

func (q *question) readNoul(criteria json.RawMessage) (err error) {
	var sides wire.Object
	if criteria != nil {
		if sides, err = wire.ParseFields(criteria); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(sides, func(m wire.Member) bool { return m.Key != "true" && m.Key != "false" }) {
		return errors.New(`a noul question describes only "true" and "false"`)
	}
	q.add("false", described("no", sides.Get("false")))
	q.add("true", described("yes", sides.Get("true")))
	return nil
}

func (q *question) readChoice(criteria json.RawMessage) error {
	choices, err := wire.ParseObject(criteria)
	for _, m := range choices {
		q.add(m.Key, described(m.Key, m.Value))
	}
	return err
}

func (q *question) readScore(criteria json.RawMessage) error {
	var levels []json.RawMessage
	if json.Unmarshal(criteria, &levels) != nil {
		return errors.New("not a list of levels")
	}
	for i, level := range levels {
		q.add(strconv.Itoa(i), readable(level))
		q.legend = append(q.legend, wire.Member{Key: q.keys[i], Value: level})
	}
	return nil
}
