package openai

import (
	"context"
	"fmt"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/chat"
	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/decider/internal/remote"
)

const schemaField = "response_format"

func (d *Decider) protocol() chat.Protocol {
	common := chat.Fields{"model": d.model, "temperature": 0} // a sampled end of text would come without logprobs
	noThinking := common.With(chat.Fields{
		"reasoning_effort":     "none",                                   // Ollama, OpenAI
		"chat_template_kwargs": map[string]any{"enable_thinking": false}, // llama.cpp, vLLM
	})
	p := chat.Protocol{
		Send:     d.send,
		Logprobs: noThinking.With(chat.Fields{"logprobs": true, "top_logprobs": letters.Top, "max_tokens": 1}),
		// No budget is set: vLLM counts it against the window, and would refuse prompts that fit.
		Verdict:     common,
		Writing:     noThinking.With(chat.Fields{"max_tokens": chat.ShortTokens}),
		SchemaField: schemaField,
		Reserved:    []string{"messages", "model", "logprobs", "stream"},
	}
	if d.client.IsAt(remote.OpenRouter) {
		p.Routing = chat.Fields{chat.RequireParameters: true}
	}
	return p
}

type chatReply struct {
	Choices []struct {
		Message struct {
			Content            chat.Content
			Refusal, Reasoning string
			ReasoningContent   string `json:"reasoning_content"`
		}
		Logprobs     struct{ Content []letters.Position }
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens int `json:"prompt_tokens"`
	}
	Fingerprint string `json:"system_fingerprint"`
	// Provider is OpenRouter's.
	Provider any
}

func (d *Decider) send(ctx context.Context, m chat.Message, fields chat.Fields) (chat.Reply, error) {
	request := fields.Body()
	if m.Schema != nil {
		request[schemaField] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "verdict", "strict": true, "schema": m.Schema}}
	}
	post := func(prompt string) (reply chatReply, err error) {
		request["messages"] = []map[string]string{{"role": "user", "content": prompt}}
		err = d.client.Post(ctx, m.Affinity, request, &reply)
		return reply, err
	}
	reply, err := post(m.Prompt)
	if err != nil {
		return chat.Reply{}, err
	}
	// This comes first, because a cut prompt can also be why the answer is unreadable.
	tokens, onOllama := max(0, reply.Usage.PromptTokens), reply.Fingerprint == "fp_ollama"
	if (d.checkEvery || onOllama) && tokens >= remote.SmallestWindow || remote.LooksCut(m.Prompt, tokens) {
		if onOllama { // other servers may refuse so small a budget
			request["max_tokens"] = 1
		}
		err := remote.CheckUncut(ctx, tokens, func() (int, error) {
			padded, err := post(m.Prompt + remote.Padding)
			return padded.Usage.PromptTokens, err
		})
		if err != nil {
			return chat.Reply{}, err
		}
	}
	if len(reply.Choices) == 0 {
		return chat.Reply{}, fmt.Errorf("%w: %s sent no choices", decider.ErrBadReply, d.client.Endpoint())
	}
	c := reply.Choices[0]
	return chat.Reply{
		Text: string(c.Message.Content), Thought: c.Message.Reasoning+c.Message.ReasoningContent != "", Logprobs: c.Logprobs.Content,
		CutOff:   c.FinishReason == "length" || c.FinishReason == "model_length",
		Declined: c.Message.Refusal != "" || c.FinishReason == "content_filter",
		Routed:   reply.Provider != nil, Tokens: tokens,
	}, nil
}
