// Package openai asks a chat model on any OpenAI-compatible server that gives logprobs,
// such as llama.cpp's llama-server, vLLM or a hosted service.
//
// The options get letters, and their probabilities come from the logprobs of the reply's
// first token. This protocol cannot forbid truncation, so an answer whose prompt may have
// been cut is checked with a second request. On Ollama's /v1 that is nearly every answer:
// prefer package ollama there.
package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/gate"
)

// Options are a decider's settings. The zero value is the default.
type Options struct {
	// URL is the server's base URL, with or without /v1, or the full endpoint. The default
	// is $OPENAI_BASE_URL, or else https://api.openai.com.
	URL string
	// KeyEnv names an environment variable whose value is sent to URL as a bearer token.
	// Without it, $OPENAI_API_KEY goes to the default URL's host, $OPENROUTER_API_KEY to
	// openrouter.ai, and no key anywhere else.
	KeyEnv string
	// Prompt replaces [decider.DefaultPrompt].
	Prompt decider.Prompt
	// MinMass is the probability that the options' letters must get together for an answer
	// to count. The default is 0.2.
	MinMass float64
	// Extra sets fields of the request that only some servers know or accept, such as
	// "reasoning_effort" or a lower "top_logprobs". A nil value removes a field.
	Extra map[string]any
	// CheckEveryPrompt spends a second request on every prompt of 120 tokens or more to see
	// that it was not cut. Set it for a server that truncates silently to an unusual size.
	CheckEveryPrompt bool
	// Timeout bounds one attempt. The default is 10 minutes.
	Timeout time.Duration
	// Retries is how often an overloaded server or a broken connection is tried again.
	// The default is 2; negative means never.
	Retries int
	// HTTPClient supplies the transport. Its redirect policy is replaced.
	HTTPClient *http.Client
}

// A Decider is one model on one server. It is safe for concurrent use.
type Decider struct {
	client     *remote.Client
	method     letters.Method
	model      string
	fields     *fields
	checkEvery bool
}

// New returns a decider for the model. The name may be empty for a server that has only one.
// New does not contact the server. Nil options mean the defaults.
func New(model string, opts *Options) (*Decider, error) {
	o := *cmp.Or(opts, &Options{})
	method, err := letters.New(o.Prompt, o.MinMass)
	if err != nil {
		return nil, fmt.Errorf("openai: %w", err)
	}
	fields, err := newFields(model, o.Extra)
	if err != nil {
		return nil, fmt.Errorf("openai: %w", err)
	}
	home := cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com")
	client, err := remote.New(remote.Config{
		URL: cmp.Or(o.URL, home), Route: "/v1/chat/completions", KeyEnv: o.KeyEnv,
		Providers: []remote.Provider{{KeyEnv: "OPENAI_API_KEY", URL: home}, remote.OpenRouter},
		HTTP:      o.HTTPClient, Timeout: o.Timeout, Retries: o.Retries,
		Advice: map[error]string{
			decider.ErrUnavailable:   "check that the server is running at this URL",
			decider.ErrModelNotFound: "name a model that this server lists under /v1/models",
			decider.ErrUnauthorized:  "set $OPENAI_API_KEY (it is sent only to $OPENAI_BASE_URL, or else api.openai.com), or name the variable that holds this server's key",
			decider.ErrNoLogprobs:    "use a server and model that support top_logprobs; models that reason first do not",
			remote.ErrNoRoute:        "check the URL, or give the full endpoint",
			gate.ErrTooLong:          "shorten the text, or raise the server's context length",
		},
	})
	if err != nil {
		return nil, fmt.Errorf("openai: %w", err)
	}
	return &Decider{client, method, model, fields, o.CheckEveryPrompt}, nil
}

type chatReply struct {
	Choices []struct {
		Message struct {
			Reasoning        string
			ReasoningContent string `json:"reasoning_content"`
		}
		Logprobs struct{ Content []letters.Position }
	}
	Usage struct {
		PromptTokens int `json:"prompt_tokens"`
	}
	Fingerprint string `json:"system_fingerprint"`
}

// Decide asks the model. Its errors wrap those of package decider, or [gate.ErrTooLong].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answer, err := d.decide(ctx, q)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("openai: %w", err)
	}
	return answer, nil
}

func (d *Decider) decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	prompt, err := d.method.Prompt(q)
	if err != nil {
		return gate.Answer{}, err
	}
	reply, err := d.chat(ctx, q.Affinity, prompt)
	if err != nil {
		return gate.Answer{}, err
	}
	// This comes first, because a cut prompt can also be why the answer is unreadable.
	tokens := max(0, reply.Usage.PromptTokens)
	cutsSilently := d.checkEvery || reply.Fingerprint == "fp_ollama"
	if cutsSilently && tokens >= remote.SmallestWindow || remote.LooksCut(prompt, tokens) {
		err := remote.CheckUncut(tokens, func() (int, error) {
			padded, err := d.chat(ctx, q.Affinity, prompt+remote.Padding)
			return padded.Usage.PromptTokens, err
		})
		if err != nil {
			return gate.Answer{}, err
		}
	}
	if len(reply.Choices) == 0 {
		return gate.Answer{}, fmt.Errorf("%w: %s sent no choices", decider.ErrBadReply, d.client.Endpoint())
	}
	choice := reply.Choices[0]
	probs, err := d.method.For(q).Read(choice.Logprobs.Content, choice.Message.Reasoning+choice.Message.ReasoningContent, len(q.Options))
	return gate.Answer{Probs: probs, Tokens: tokens}, d.client.Advise(err)
}

// chat asks again without a hint that the server refuses by name.
func (d *Decider) chat(ctx context.Context, affinity, prompt string) (chatReply, error) {
	for {
		request := d.fields.request(prompt)
		var reply chatReply
		err := d.client.Post(ctx, affinity, request, &reply)
		if !d.fields.withdraw(request, err) {
			return reply, err
		}
	}
}

// Model returns the model's name.
func (d *Decider) Model() string { return d.model }

// URL returns the address that is asked, without any credentials.
func (d *Decider) URL() string { return d.client.Endpoint() }

// Identity implements [decider.Identifier]. It holds the model's digest or description if
// the server tells it.
func (d *Decider) Identity(ctx context.Context) (string, error) {
	version, err := d.client.ModelVersion(ctx, d.model)
	if err != nil {
		return "", fmt.Errorf("openai: %w", err)
	}
	return fmt.Sprintf("openai %s model=%q version=%q fields=%x check=%t %s",
		d.client.Identity(), d.model, version, d.fields.digest, d.checkEvery, d.method.Identity()), nil
}
