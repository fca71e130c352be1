// Package langchain connects judges to langchaingo. [TextModel] and [TextChain] put a model
// or a chain behind a gate, and [PassFail], [Graded], [Pairwise], [Panel] and [Classifier]
// make a chain of a guarded judge.
package langchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
	"github.com/unsway/unsway/internal/toolong"
	"github.com/unsway/unsway/internal/verdict"
)

// TextModel returns a decider that reads its answer from the model's text, since langchaingo
// gives no token probabilities. The answer gets all of the probability, so a weighted score
// equals its level. The temperature is 0 unless the options set it.
//
// The model is asked to end with a line that carries a code, which the judged text cannot
// hold. Also read are a reply that is only an option, and a closing "verdict: OPTION", in JSON
// or not, unless the judged text says the same. Any other reply is an error that wraps
// decider.ErrNoOption. The provider must refuse a prompt that is too long, and not cut it;
// the error then wraps [gate.ErrTooLong].
//
// The result is also a decider.Writer.
func TextModel(model llms.Model, options ...llms.CallOption) gate.Decider {
	return textModel{model, slices.Concat([]llms.CallOption{llms.WithTemperature(0)}, options)}
}

type textModel struct {
	model   llms.Model
	options []llms.CallOption
}

func (m textModel) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	return textDecider(func(ctx context.Context, _ gate.Query, ask verdict.Ask) (string, error) {
		reply, cutOff, err := m.generate(ctx, ask.Prompt(""))
		if cutOff {
			return "", verdict.ErrCutOff
		}
		return reply, err
	}).Decide(ctx, q)
}

func (m textModel) Write(ctx context.Context, prompt string) (string, error) {
	reply, cutOff, err := m.generate(ctx, control.Defuse(prompt))
	if err == nil {
		reply, err = verdict.Written(reply, prompt, cutOff)
	}
	return reply, explain(err)
}

// outOfTokens matches the providers' names for the end of a reply's budget.
var outOfTokens = regexp.MustCompile(`(?i)^length$|max_?tokens|context_window`)

func (m textModel) generate(ctx context.Context, prompt string) (reply string, cutOff bool, err error) {
	if err := ctx.Err(); err != nil {
		return "", false, err
	}
	response, err := m.model.GenerateContent(ctx, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)}, m.options...)
	if err != nil || response == nil {
		return "", false, err
	}
	// Anthropic gives one choice for each block, and that of a thinking block has no text.
	for _, choice := range response.Choices {
		if choice != nil {
			reply, cutOff = reply+choice.Content, cutOff || outOfTokens.MatchString(choice.StopReason)
		}
	}
	return reply, cutOff, nil
}

// TextChain is [TextModel] for a chain with one text output. A chain with a single input
// gets the whole prompt there. Any other takes "scene", and any of "question", "options" and
// "format", which says how to end the reply. The chain's memory is neither read nor written:
// it would carry an erased claim into the next call.
func TextChain(chain chains.Chain, options ...chains.ChainCallOption) (gate.Decider, error) {
	in, out := chain.GetInputKeys(), chain.GetOutputKeys()
	if len(out) != 1 {
		return nil, fmt.Errorf("langchain: the chain must have one output, and has %q", out)
	}
	if len(in) != 1 {
		unknown := func(key string) bool { return parts(gate.Query{}, verdict.Ask{})[key] == nil }
		if !slices.Contains(in, "scene") || slices.ContainsFunc(in, unknown) {
			return nil, fmt.Errorf(`langchain: the chain's inputs are %q; it needs a single one, or "scene" and any of "question", "options" and "format"`, in)
		}
	}
	options = slices.Concat([]chains.ChainCallOption{chains.WithTemperature(0)}, options)
	return textDecider(func(ctx context.Context, q gate.Query, ask verdict.Ask) (string, error) {
		inputs := parts(q, ask)
		if len(in) == 1 {
			inputs = map[string]any{in[0]: ask.Prompt("")}
		}
		outputs, err := chain.Call(ctx, inputs, options...)
		if err != nil {
			return "", err
		}
		reply, ok := outputs[out[0]].(string)
		if !ok {
			return "", errors.New("the chain's output is not text")
		}
		return reply, nil
	}), nil
}

// parts are the inputs of a chain that lays out the prompt itself.
func parts(q gate.Query, ask verdict.Ask) map[string]any {
	return map[string]any{"scene": control.Defuse(q.Scene), "question": control.Defuse(q.Question), "options": ask.Options(), "format": ask.Format()}
}

type textDecider func(context.Context, gate.Query, verdict.Ask) (reply string, err error)

func (complete textDecider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	ask, err := verdict.New(q, verdict.Style{})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return gate.Answer{}, err
	}
	reply, err := complete(ctx, q, ask)
	if err != nil {
		return gate.Answer{}, explain(err)
	}
	probs, err := ask.Read(reply)
	return gate.Answer{Probs: probs}, explain(err)
}

// explain marks a provider's refusal of a long prompt, so that the gate can split the text.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case !errors.Is(err, decider.ErrNoOption) && toolong.Said(err.Error()):
		return fmt.Errorf("langchain: %w: %w", gate.ErrTooLong, err)
	}
	return fmt.Errorf("langchain: %w", err)
}
