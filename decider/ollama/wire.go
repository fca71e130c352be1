package ollama

import (
	"context"
	"fmt"
	"slices"

	"github.com/ollama/ollama/api"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/chat"
	"github.com/unsway/unsway/decider/internal/letters"
)

const schemaField = "format"

// protocol names the fields of [api.ChatRequest].
func (d *Decider) protocol(read decider.Reading) chat.Protocol {
	common := chat.Fields{"model": d.model, "stream": false, "truncate": false, "options.temperature": 0}
	if d.contextLength > 0 {
		common["options.num_ctx"] = d.contextLength
	}
	// A long reply must not push the prompt out of the window. Ollama reloads the model when
	// this field changes, so it is sent only if the verdict needs it, and then in every request.
	if read == decider.Text || read == decider.Reasoned {
		common["shift"] = false
	}
	return chat.Protocol{
		Send: d.send,
		// Sampling does not move the logprobs, but a sampled end of text comes without any.
		Logprobs: common.With(chat.Fields{
			"think": false, "logprobs": true, "top_logprobs": letters.Top, "options.num_predict": 1,
			"options.repeat_penalty": 1, "options.presence_penalty": 0, "options.frequency_penalty": 0,
		}),
		Verdict:     common.With(chat.Fields{"options.num_predict": chat.ThoughtTokens}),
		Writing:     common.With(chat.Fields{"think": false, "options.num_predict": chat.ShortTokens}),
		SchemaField: schemaField,
		Reserved:    []string{"model", "messages", "stream", "truncate", "logprobs"},
	}
}

// chatReply is the part of [api.ChatResponse] that a decision needs. That type cannot tell
// an absent logprob from a certain token.
type chatReply struct {
	Message    struct{ Content, Thinking string }
	Logprobs   []letters.Position
	Done       bool
	DoneReason string `json:"done_reason"`
	RemoteHost string `json:"remote_host"`
	api.Metrics
}

func (d *Decider) send(ctx context.Context, m chat.Message, fields chat.Fields) (chat.Reply, error) {
	request := fields.Body()
	request["messages"] = []api.Message{{Role: "user", Content: m.Prompt}}
	if m.Schema != nil {
		request[schemaField] = m.Schema
	}
	if d.keepAlive != 0 {
		request["keep_alive"] = api.Duration{Duration: d.keepAlive}
	}
	var reply chatReply
	if err := d.client.Post(ctx, m.Affinity, request, &reply); err != nil {
		return chat.Reply{}, err
	}
	if !reply.Done {
		return chat.Reply{}, fmt.Errorf("%w: %s did not send a finished chat reply", decider.ErrBadReply, d.client.Endpoint())
	}
	return chat.Reply{
		Text: reply.Message.Content, Thought: reply.Message.Thinking != "", Logprobs: reply.Logprobs,
		CutOff: reply.DoneReason == "length", Tokens: max(0, reply.PromptEvalCount),
		NoLogprobs: func() error { return d.explainNoLogprobs(ctx, reply) },
	}, nil
}

// explainNoLogprobs tells apart the causes, all of which Ollama answers with HTTP 200.
func (d *Decider) explainNoLogprobs(ctx context.Context, reply chatReply) error {
	if reply.RemoteHost != "" || d.inCloud() {
		return fmt.Errorf("%w: Ollama's cloud models give none; use a local model", decider.ErrNoLogprobs)
	}
	if version, err := d.Version(ctx); err == nil && predatesLogprobs(version) {
		return fmt.Errorf("%w: %w: this is Ollama %s; upgrade to 0.12.11 or later", decider.ErrNoLogprobs, decider.ErrServerTooOld, version)
	}
	if reply.DoneReason == "stop" {
		return fmt.Errorf("%w: the model ended its turn without an answer, or the server ignores the request for them; use a local instruction-tuned model on Ollama 0.12.11 or later",
			decider.ErrNoLogprobs)
	}
	return fmt.Errorf("%w: the model may have begun to think, or the server ignores the request for them; use a local model that does not reason first, on Ollama 0.12.11 or later",
		decider.ErrNoLogprobs)
}

func predatesLogprobs(version string) bool {
	v := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &v[0], &v[1], &v[2])
	// A server built from source calls itself 0.0.0.
	return err == nil && slices.Max(v) > 0 && slices.Compare(v, []int{0, 12, 11}) < 0
}
