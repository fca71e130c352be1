// Package ollama asks a chat model on an Ollama server, version 0.12.11 or later.
//
// By default thinking is turned off, the options get letters, and their probabilities come from
// the logprobs of the answer's first token. For a cloud model, or one that must reason first,
// set Options.Read. Ollama is never allowed to cut a prompt.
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
	"github.com/unsway/unsway/decider/internal/chat"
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
	// Read is how the answer is taken from the reply. The default is [decider.Logprobs].
	Read decider.Reading
	// Prompt replaces [decider.DefaultPrompt].
	Prompt decider.Prompt
	// MinMass is the probability that the options' letters must get together for an answer
	// to count. The default is 0.2.
	MinMass float64
	// Extra sets fields of the request, such as "think". Those under "options" are added to the
	// decider's own. A nil value removes a field.
	Extra map[string]any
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
	chat          *chat.Model
	model         string
	contextLength int
	keepAlive     time.Duration
	// plain says that logprobs are read with the usual fields.
	plain bool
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
	d := &Decider{client: client, model: model, contextLength: o.ContextLength, keepAlive: o.KeepAlive}
	if d.chat, err = chat.New(d.protocol(o.Read), chat.Settings{Read: o.Read, Prompt: o.Prompt, MinMass: o.MinMass, Extra: o.Extra}); err != nil {
		return nil, fmt.Errorf("ollama: %w", err)
	}
	d.plain = d.Reading() == decider.Logprobs && len(o.Extra) == 0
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

func (d *Decider) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ollama: %s: %w", d.model, err)
}

// Decide asks the model. Its errors wrap those of package decider, or [gate.ErrTooLong].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answer, err := d.chat.Decide(ctx, q)
	return answer, d.named(err)
}

// Write implements [decider.Writer].
func (d *Decider) Write(ctx context.Context, prompt string) (string, error) {
	text, err := d.chat.Write(ctx, prompt)
	return text, d.named(err)
}

// Ready reports whether the server has the model and would answer now. It spends model time
// only after a failure.
func (d *Decider) Ready(ctx context.Context) error {
	var list api.ListResponse
	err := d.client.Lookup(ctx, "/api/tags", &list)
	installed := slices.ContainsFunc(list.Models, func(m api.ListModelResponse) bool { return remote.SameModel(m.Name, d.model) })
	switch {
	case err == nil && !installed && !d.inCloud():
		return d.named(d.client.Advise(decider.ErrModelNotFound))
	case errors.Is(err, remote.ErrNoRoute), errors.Is(err, decider.ErrBadReply): // a proxy may hide the list, but then this must be Ollama
		if _, err := d.Version(ctx); err != nil {
			return err
		}
	}
	return d.client.Confirm(ctx, d, err)
}

// inCloud reports whether the model's name is that of a cloud model, which needs no pull.
func (d *Decider) inCloud() bool { return strings.HasSuffix(d.model, "cloud") }

// Reading returns how answers are read.
func (d *Decider) Reading() decider.Reading { return d.chat.Reading() }

// Model returns the model's name.
func (d *Decider) Model() string { return d.model }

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
	digest, err := d.client.ModelVersion(ctx, d.model)
	if err != nil {
		return "", fmt.Errorf("ollama: %w", err)
	}
	identity := fmt.Sprintf("ollama %s model=%q digest=%q context=%d %s", d.client.Identity(), d.model, digest, d.contextLength, d.chat.Identity())
	if !d.plain {
		identity += " fields=" + d.chat.Digest()
	}
	return identity, nil
}
