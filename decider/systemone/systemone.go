// Package systemone asks a decision model through /v1/systemone, the interface of Jev and
// models like it. Ollama 0.35 and later, llama.cpp, vLLM and hosted services serve it.
//
// The server builds the prompt and returns the options' probabilities.
package systemone

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/choices"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
)

// Options are a decider's settings. The zero value is the default.
type Options struct {
	// URL is the server's base URL, with or without /v1, or the full endpoint. The default
	// is $TYPESAFE_BASE_URL, or else the Ollama server at $OLLAMA_HOST.
	URL string
	// KeyEnv names an environment variable whose value is sent to URL as a bearer token.
	// Without it, $TYPESAFE_API_KEY goes to api.typesafe.ai or $TYPESAFE_BASE_URL,
	// $OPENROUTER_API_KEY to openrouter.ai, $CLOUDFLARE_API_TOKEN to api.cloudflare.com,
	// and no key anywhere else.
	KeyEnv string
	// MaxBytes refuses a longer scene as too long, without asking. The protocol has no way
	// to forbid truncation, so set it for a server that cuts a long state silently. Zero
	// leaves the limit to the server.
	MaxBytes int
	// Timeout bounds one attempt. The default is 10 minutes.
	Timeout time.Duration
	// Retries is how often an overloaded server or a broken connection is tried again.
	// The default is 2; negative means never.
	Retries int
	// HTTPClient supplies the transport. Its redirect policy is replaced.
	HTTPClient *http.Client
}

// A Decider is one decision model on one server. It is safe for concurrent use.
type Decider struct {
	client   *remote.Client
	model    string
	maxBytes int
}

// New returns a decider for the model. An empty name means $TYPESAFE_DEFAULT_MODEL, or else
// the only model of the server. New does not contact the server. Nil options mean the defaults.
func New(model string, opts *Options) (*Decider, error) {
	o := *cmp.Or(opts, &Options{})
	if o.MaxBytes < 0 {
		return nil, fmt.Errorf("systemone: MaxBytes is negative: %d", o.MaxBytes)
	}
	base := os.Getenv("TYPESAFE_BASE_URL")
	client, err := remote.New(remote.Config{
		URL: cmp.Or(o.URL, base, remote.OllamaHost()), Route: "/v1/systemone", KeyEnv: o.KeyEnv,
		Providers: []remote.Provider{
			{KeyEnv: "TYPESAFE_API_KEY", URL: cmp.Or(base, "https://api.typesafe.ai")},
			{KeyEnv: "CLOUDFLARE_API_TOKEN", URL: "https://api.cloudflare.com"},
			remote.OpenRouter,
		},
		HTTP: o.HTTPClient, Timeout: o.Timeout, Retries: o.Retries,
		Advice: map[error]string{
			decider.ErrUnavailable:   "check that the server is running at this URL",
			decider.ErrModelNotFound: "name a decision model that this server has",
			decider.ErrUnauthorized:  "set $TYPESAFE_API_KEY (it is sent only to $TYPESAFE_BASE_URL, or else api.typesafe.ai), or name the variable that holds this server's key",
			remote.ErrNoRoute:        "check the URL; Ollama serves this route from version 0.35, and chat models need the ollama or openai decider",
			gate.ErrTooLong:          "shorten the text, or use a model with a larger window",
		},
	})
	if err != nil {
		return nil, fmt.Errorf("systemone: %w", err)
	}
	return &Decider{client, cmp.Or(model, os.Getenv("TYPESAFE_DEFAULT_MODEL")), o.MaxBytes}, nil
}

// Decide asks the query as one choice question. Its errors wrap those of package decider,
// or [gate.ErrTooLong].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answer, err := d.decide(ctx, q)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("systemone: %w", err)
	}
	return answer, nil
}

func (d *Decider) decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	if d.maxBytes > 0 && len(q.Scene) > d.maxBytes {
		return gate.Answer{}, fmt.Errorf("%w: %d bytes, and MaxBytes is %d", gate.ErrTooLong, len(q.Scene), d.maxBytes)
	}
	options, err := choices.Names(q.Options)
	if err != nil {
		return gate.Answer{}, err
	}
	state := choices.Scene(q)
	req := request{d.model, state, map[string]question{questionName: {"choice", control.Defuse(q.Question), options}}}
	var rep reply
	if err := d.client.Post(ctx, q.Affinity, req, &rep); err != nil {
		return gate.Answer{}, err
	}
	if rep.Result != nil {
		rep = *rep.Result
	}
	probs, err := rep.Answers[questionName].read(options, q)
	if err != nil {
		return gate.Answer{}, err
	}
	if remote.LooksCut(state, rep.Usage.InputTokens) {
		err = remote.CheckUncut(ctx, rep.Usage.InputTokens, func() (int, error) {
			req.State += remote.Padding
			var padded reply
			err := d.client.Post(ctx, q.Affinity, req, &padded)
			return cmp.Or(padded.Result, &padded).Usage.InputTokens, err
		})
	}
	return gate.Answer{Probs: probs, Tokens: max(0, rep.Usage.InputTokens)}, err
}

// Ready reports whether the server would answer now. It spends model time only after a failure.
func (d *Decider) Ready(ctx context.Context) error { return d.client.Ready(ctx, d) }

// Model returns the model's name.
func (d *Decider) Model() string { return d.model }

// URL returns the address that is asked, without any credentials.
func (d *Decider) URL() string { return d.client.Endpoint() }

// Identity implements [decider.Identifier]. It holds the model's digest if the server is Ollama.
func (d *Decider) Identity(ctx context.Context) (string, error) {
	version, err := d.client.ModelVersion(ctx, d.model)
	if err != nil {
		return "", fmt.Errorf("systemone: %w", err)
	}
	return fmt.Sprintf("systemone %s model=%q version=%q control=%d max=%d",
		d.client.Identity(), d.model, version, control.Version, d.maxBytes), nil
}
