package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/telemetry"
)

const (
	maxQuestions = 64
	// extraKey is our own field, in a request and in each answer.
	extraKey = "unsway"
)

type systemOneReply struct {
	Model   string      `json:"model"`
	Answers wire.Object `json:"answers"`
	Usage   struct {
		InputTokens  int `json:"input_tokens"`
		OutputTokens int `json:"output_tokens"`
	} `json:"usage"`
}

func (s *Server) systemOne(body []byte) (json.RawMessage, work, error) {
	questions, err := s.readSystemOne(body)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", gate.ErrInvalidCase, err)
	}
	return nil, func(ctx context.Context) (any, error) {
		reply := systemOneReply{Model: s.opts.Model}
		// One at a time, so that a request counts once against the limit on active work.
		for _, q := range questions {
			r, err := s.gate.Decide(telemetry.WithID(ctx, q.name), q.Case)
			if err != nil {
				return nil, fmt.Errorf("question %.80q: %w", q.name, err)
			}
			answer, err := json.Marshal(q.answer(r))
			if err != nil {
				return nil, err
			}
			reply.Answers = append(reply.Answers, wire.Member{Key: q.name, Value: answer})
			reply.Usage.InputTokens += r.Tokens
			reply.Usage.OutputTokens += r.Calls
		}
		return reply, nil
	}, nil
}

func (s *Server) readSystemOne(body []byte) ([]*question, error) {
	request, err := wire.ParseFields(body)
	if err != nil {
		return nil, err
	}
	if err := refuseUnread(request); err != nil {
		return nil, err
	}
	blocks, err := s.readState(request.Get("state"))
	if err != nil {
		return nil, fmt.Errorf(`"state": %w`, err)
	}
	named, err := wire.ParseObject(request.Get("questions"))
	if err != nil {
		return nil, fmt.Errorf(`"questions": %w`, err)
	}
	if len(named) == 0 || len(named) > maxQuestions {
		return nil, fmt.Errorf("a request has 1 to %d questions, not %d", maxQuestions, len(named))
	}
	var rules map[string]QuestionRule
	if extra := request.Get(extraKey); extra != nil {
		if rules, err = parseRules(extra); err != nil {
			return nil, fmt.Errorf("%q: %w", extraKey, err)
		}
	}
	for name := range rules {
		if named.Get(name) == nil {
			return nil, fmt.Errorf("%q has a rule for %.80q, which is not among the questions", extraKey, name)
		}
	}
	questions := make([]*question, len(named))
	for i, m := range named {
		q, inline, err := readQuestion(m.Key, m.Value)
		if err == nil {
			err = q.guard(s.opts.Rules[m.Key], rules[m.Key], inline)
		}
		if err != nil {
			return nil, fmt.Errorf("question %.80q: %w", m.Key, err)
		}
		q.Blocks, questions[i] = blocks, q
		q.Background = wire.Background(q.Case, s.gate.Trust())
	}
	return questions, nil
}

// refuseUnread refuses the fields that it would be unsafe to ignore.
func refuseUnread(request wire.Object) error {
	for _, m := range request {
		switch empty := slices.Contains([]string{"null", "[]", "{}"}, string(m.Value)); {
		case empty, m.Key == extraKey:
		case m.Key == "images", m.Key == "videos", m.Key == "assets", m.Key == "files":
			return fmt.Errorf("%q: %w", m.Key, errNoMedia)
		case wire.Resembles(m.Key, extraKey), m.Key == "rules", isRuleKey(m.Key):
			return fmt.Errorf(`unknown key %.80q: rules go under "unsway": {"QUESTION": {"risky": [...]}}`, m.Key)
		}
	}
	return nil
}

// guard applies the one rule that the question has. Where there are several they must
// agree, so that a request can neither weaken the operator's rule nor be ignored.
func (q *question) guard(rules ...QuestionRule) error {
	var chosen QuestionRule
	for _, rule := range rules {
		switch {
		case reflect.ValueOf(rule).IsZero():
		case reflect.ValueOf(chosen).IsZero():
			chosen = rule
		case !reflect.DeepEqual(chosen, rule):
			return errors.New("it has two rules that differ; one in the server's settings cannot be changed by a request")
		}
	}
	return chosen.apply(q)
}

// models serves the list that typesafe-sdk asks for.
func (s *Server) models(w http.ResponseWriter, _ *http.Request) {
	service.WriteJSON(w, http.StatusOK, map[string][]map[string]string{"models": {{
		"name": s.opts.Model, "description": "Guarded by unsway. It answers whatever model a request names.", "release_date": "",
	}}})
}
