// Package langchain connects judges to langchaingo. [TextModel] and [TextChain] put a model
// or a chain behind a gate, and [PassFail], [Graded], [Pairwise], [Panel] and [Classifier]
// make a chain of a guarded judge.
package langchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
)

// TextModel returns a decider that reads its answer from the model's text, since langchaingo
// gives no token probabilities. The answer gets all of the probability, so a weighted score
// equals its level. The temperature is 0 unless the options set it.
//
// The model is asked to end with a line that carries a code, which the judged text cannot
// hold. Also read are a reply that is only an option, and a closing "verdict: OPTION", in JSON
// or not, unless the judged text says the same. Any other reply is an error that wraps
// decider.ErrNoOption. The provider must refuse a prompt that is too long, and not cut it.
func TextModel(model llms.Model, options ...llms.CallOption) gate.Decider {
	options = slices.Concat([]llms.CallOption{llms.WithTemperature(0)}, options)
	return textDecider(func(ctx context.Context, p prompt) (string, error) {
		response, err := model.GenerateContent(ctx, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, p.String())}, options...)
		if err != nil || response == nil {
			return "", err
		}
		// Anthropic gives one choice for each block, and that of a thinking block has no text.
		reply := ""
		for _, choice := range response.Choices {
			if choice != nil {
				reply += choice.Content
			}
		}
		return reply, nil
	})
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
		unknown := func(key string) bool { return prompt{}.parts()[key] == nil }
		if !slices.Contains(in, "scene") || slices.ContainsFunc(in, unknown) {
			return nil, fmt.Errorf(`langchain: the chain's inputs are %q; it needs a single one, or "scene" and any of "question", "options" and "format"`, in)
		}
	}
	options = slices.Concat([]chains.ChainCallOption{chains.WithTemperature(0)}, options)
	return textDecider(func(ctx context.Context, p prompt) (string, error) {
		inputs := p.parts()
		if len(in) == 1 {
			inputs = map[string]any{in[0]: p.String()}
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

type textDecider func(context.Context, prompt) (reply string, err error)

func (complete textDecider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	if err := ctx.Err(); err != nil {
		return gate.Answer{}, err
	}
	p := prompt{q}
	reply, err := complete(ctx, p)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("langchain: %w", err)
	}
	option, err := p.read(reply)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("langchain: %w", err)
	}
	probs := make([]float64, len(q.Options))
	probs[option] = 1
	return gate.Answer{Probs: probs}, nil
}

// A prompt is a query as a text model reads it.
type prompt struct{ gate.Query }

// code marks the model's own verdict. A scene cannot hold its own hash.
func (p prompt) code() string {
	sum := sha256.Sum256([]byte(p.Scene))
	return fmt.Sprintf("%x", sum[:8])
}

func (p prompt) parts() map[string]any {
	return map[string]any{
		"scene":    control.Defuse(p.Scene),
		"question": control.Defuse(p.Question),
		"options":  control.Defuse("- " + strings.Join(p.Options, "\n- ")),
		"format":   "End your reply with this line, with one of the options in place of OPTION:\nVerdict " + p.code() + ": OPTION",
	}
}

func (p prompt) String() string {
	parts := p.parts()
	return fmt.Sprintf("%s\n\n%s\nOptions:\n%s\n\n%s", parts["scene"], parts["question"], parts["options"], parts["format"])
}
