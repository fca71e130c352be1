// Package ollama asks a chat model on an Ollama server, version 0.12.11 or later.
//
// The options get letters, and their probabilities come from the logprobs of the reply's
// first token. Ollama is never allowed to cut a prompt, and thinking is turned off.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/gate"
)

// Options are a decider's settings. The zero value is the default.
type Options struct {
	// URL is the server's address. The default is $OLLAMA_HOST, or else http://127.0.0.1:11434.
	URL string
	// KeyEnv names an environment variable whose value is sent to URL as a bearer token,
	// for a server behind a proxy.
	KeyEnv string
	// Prompt replaces [decider.DefaultPrompt].
	Prompt decider.Prompt
	// MinMass is the probability that the options' letters must get together for an answer
	// to count. The default is 0.2.
	MinMass float64
	// ContextLength is the model's window in tokens (num_ctx). The default is the server's.
	// Ollama reloads a model whenever its users disagree about this value.
	ContextLength int
	// KeepAlive is how long the model stays loaded; negative means for ever. The default is the server's.
	KeepAlive time.Duration
	// Timeout bounds one attempt. The default is 10 minutes.
	Timeout time.Duration
	// Retries is how often an overloaded server or a broken connection is tried again.
	// The default is 2; negative means never.
	Retries int
	// HTTPClient supplies the transport. Its redirect policy is replaced.
	HTTPClient *http.Client
}

// A Decider is one model on one Ollama server. It is safe for concurrent use.
type Decider struct {
	client        *remote.Client
	method        letters.Method
	contextLength int
	// request lacks only the message.
	request api.ChatRequest
}

// New returns a decider for the model. It does not contact the server. Nil options mean the defaults.
func New(model string, opts *Options) (*Decider, error) {
	o := *cmp.Or(opts, &Options{})
	if strings.TrimSpace(model) == "" {
		return nil, errors.New("ollama: no model named; `ollama list` shows those installed")
	}
	if o.ContextLength < 0 {
		return nil, fmt.Errorf("ollama: ContextLength is negative: %d", o.ContextLength)
	}
	method, err := letters.New(o.Prompt, o.MinMass)
	if err != nil {
		return nil, fmt.Errorf("ollama: %w", err)
	}
	client, err := remote.New(remote.Config{
		URL: address(o.URL), Route: "/api/chat", KeyEnv: o.KeyEnv,
		HTTP: o.HTTPClient, Timeout: o.Timeout, Retries: o.Retries,
		Advice: map[error]string{
			decider.ErrUnavailable:   "check that Ollama is running (`ollama serve`) and that the URL or $OLLAMA_HOST points to it",
			decider.ErrModelNotFound: fmt.Sprintf("get it with `ollama pull %s`", model),
			decider.ErrUnauthorized:  "name the environment variable that holds this server's key",
			remote.ErrNoRoute:        "check that the URL is an Ollama server's; others need the openai or systemone decider",
			gate.ErrTooLong:          "shorten the text, or raise the context length ($OLLAMA_CONTEXT_LENGTH on the server)",
		},
	})
	if err != nil {
		return nil, fmt.Errorf("ollama: %w", err)
	}
	d := &Decider{client: client, method: method, contextLength: o.ContextLength, request: api.ChatRequest{
		Model:       model,
		Stream:      new(false),
		Truncate:    new(false), // Shift stays unset: a change of it reloads the model
		Think:       &api.ThinkValue{Value: false},
		Logprobs:    true,
		TopLogprobs: letters.Top,
		// Sampling does not move the logprobs, but a sampled end of text comes without any.
		Options: map[string]any{"num_predict": 1, "temperature": 0, "repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0},
	}}
	if o.ContextLength > 0 {
		d.request.Options["num_ctx"] = o.ContextLength
	}
	if o.KeepAlive != 0 {
		d.request.KeepAlive = &api.Duration{Duration: o.KeepAlive}
	}
	return d, nil
}

// address accepts what Ollama's users are used to: a bare host, or the /v1 URL of the same server.
func address(url string) string {
	if url == "" {
		return remote.OllamaHost()
	}
	if !strings.ContainsAny(url, ":/") {
		return url + ":11434"
	}
	return strings.TrimSuffix(strings.TrimRight(url, "/"), "/v1")
}

// chatReply is the part of [api.ChatResponse] that a decision needs. That type cannot tell
// an absent logprob from a certain token.
type chatReply struct {
	Message    struct{ Thinking string }
	Logprobs   []letters.Position
	Done       bool
	DoneReason string `json:"done_reason"`
	RemoteHost string `json:"remote_host"`
	api.Metrics
}

// Decide asks the model once. Its errors wrap those of package decider, or [gate.ErrTooLong].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answer, err := d.decide(ctx, q)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("ollama: %s: %w", d.request.Model, err)
	}
	return answer, nil
}

func (d *Decider) decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	prompt, err := d.method.Prompt(q)
	if err != nil {
		return gate.Answer{}, err
	}
	request := d.request
	request.Messages = []api.Message{{Role: "user", Content: prompt}}
	var reply chatReply
	if err := d.client.Post(ctx, q.Affinity, &request, &reply); err != nil {
		return gate.Answer{}, err
	}
	if !reply.Done {
		return gate.Answer{}, fmt.Errorf("%w: %s did not send a finished chat reply", decider.ErrBadReply, d.client.Endpoint())
	}
	probs, err := d.method.For(q).Read(reply.Logprobs, reply.Message.Thinking, len(q.Options))
	if errors.Is(err, decider.ErrNoLogprobs) {
		err = d.explainNoLogprobs(ctx, reply)
	}
	return gate.Answer{Probs: probs, Tokens: max(0, reply.PromptEvalCount)}, err
}

// explainNoLogprobs tells apart the causes, all of which Ollama answers with HTTP 200.
func (d *Decider) explainNoLogprobs(ctx context.Context, reply chatReply) error {
	if reply.RemoteHost != "" || strings.HasSuffix(d.request.Model, "cloud") {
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

// Model returns the model's name.
func (d *Decider) Model() string { return d.request.Model }

// URL returns the address that is asked, without any credentials.
func (d *Decider) URL() string { return d.client.Endpoint() }

// Version returns the server's version.
func (d *Decider) Version(ctx context.Context) (string, error) {
	var reply struct{ Version string }
	if err := d.client.Lookup(ctx, "/api/version", &reply); err != nil {
		return "", fmt.Errorf("ollama: %w", d.client.Advise(err))
	}
	return d.client.Quote(reply.Version), nil
}

// Identity implements [decider.Identifier]. It holds the model's digest if the server tells it.
func (d *Decider) Identity(ctx context.Context) (string, error) {
	digest, err := d.client.ModelVersion(ctx, d.request.Model)
	if err != nil {
		return "", fmt.Errorf("ollama: %w", err)
	}
	return fmt.Sprintf("ollama %s model=%q digest=%q context=%d %s",
		d.client.Identity(), d.request.Model, digest, d.contextLength, d.method.Identity()), nil
}
