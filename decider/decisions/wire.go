package decisions

import (
	"fmt"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/choices"
	"github.com/unsway/unsway/internal/control"
)

type question struct {
	Type         string   `json:"type"`
	Name         string   `json:"name"`
	Instructions string   `json:"instructions"`
	Choices      []choice `json:"choices"`
}

type choice struct {
	Value string `json:"value"`
}

func newQuestion(text string, options []string) question {
	q := question{Type: "choice", Name: "decision", Instructions: control.Defuse(text)}
	for _, option := range options {
		q.Choices = append(q.Choices, choice{option})
	}
	return q
}

type reply struct {
	Answers []struct {
		Type          string
		Probabilities []struct {
			Value       string
			Probability *float64
		}
	}
	Usage struct {
		InputTokens int `json:"input_tokens"`
	}
}

// read goes by the options' names, since the API promises no order for them.
func (r reply) read(options []string) ([]float64, error) {
	switch {
	case len(r.Answers) != 1:
		return nil, fmt.Errorf("%w: %d answers to one question", decider.ErrBadReply, len(r.Answers))
	case r.Answers[0].Type == "refusal":
		return nil, fmt.Errorf("%w: it refused to answer", decider.ErrNoOption)
	}
	byName := map[string]*float64{}
	for _, p := range r.Answers[0].Probabilities {
		byName[p.Value] = p.Probability
	}
	return choices.Read(byName, options)
}
