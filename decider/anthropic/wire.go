package anthropic

import (
	"context"
	"fmt"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/chat"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/gate"
)

const (
	apiVersion  = "2023-06-01"
	keyHeader   = "X-Api-Key"
	schemaField = "output_config.format"
)

func (d *Decider) protocol() chat.Protocol {
	common := chat.Fields{"model": d.model, "temperature": 0}
	return chat.Protocol{
		Send:        d.send,
		Verdict:     common.With(chat.Fields{"max_tokens": chat.ThoughtTokens}),
		Writing:     common.With(chat.Fields{"max_tokens": chat.ShortTokens}),
		SchemaField: schemaField,
		Reserved:    []string{"messages", "model", "stream"},
	}
}

type message struct {
	Content    chat.Content
	StopReason string `json:"stop_reason"`
	Usage      struct {
		Fresh   int `json:"input_tokens"`
		Written int `json:"cache_creation_input_tokens"`
		Read    int `json:"cache_read_input_tokens"`
	}
}

// promptTokens adds up the three parts that the API counts apart.
func (m message) promptTokens() int { return max(0, m.Usage.Fresh+m.Usage.Written+m.Usage.Read) }

func (d *Decider) send(ctx context.Context, m chat.Message, fields chat.Fields) (chat.Reply, error) {
	if m.Schema != nil {
		fields = fields.With(chat.Fields{schemaField: map[string]any{"type": "json_schema", "schema": m.Schema}})
	}
	post := func(prompt string) (reply message, err error) {
		request := fields.With(chat.Fields{"messages": []map[string]string{{"role": "user", "content": prompt}}})
		err = d.client.Post(ctx, m.Affinity, request.Body(), &reply)
		return reply, err
	}
	reply, err := post(m.Prompt)
	// Anthropic refuses a long prompt, but other servers of its protocol cut it.
	if err == nil && remote.LooksCut(m.Prompt, reply.promptTokens()) {
		err = remote.CheckUncut(ctx, reply.promptTokens(), func() (int, error) {
			padded, err := post(m.Prompt + remote.Padding)
			return padded.promptTokens(), err
		})
	}
	switch {
	case err != nil:
		return chat.Reply{}, err
	case reply.StopReason == "model_context_window_exceeded":
		return chat.Reply{}, d.client.Advise(fmt.Errorf("%w: it left no room for the reply", gate.ErrTooLong))
	case reply.Content == "" && reply.StopReason == "":
		return chat.Reply{}, fmt.Errorf("%w: %s sent no message", decider.ErrBadReply, d.client.Endpoint())
	}
	return chat.Reply{
		Text: string(reply.Content), Tokens: reply.promptTokens(),
		CutOff: reply.StopReason == "max_tokens", Declined: reply.StopReason == "refusal",
	}, nil
}
