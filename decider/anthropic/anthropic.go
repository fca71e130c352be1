// Package anthropic asks a model through Anthropic's Messages API.
//
// The API gives no logprobs, so the answer is read from the reply's text, and its option gets
// all of the probability.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/chat"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/gate"
)

// Options are a decider's settings. The zero value is the default.
type Options struct {
	// URL is the server's base URL, with or without /v1, or the full endpoint. The default
	// is $ANTHROPIC_BASE_URL, or else https://api.anthropic.com.
	URL string
	// KeyEnv names an environment variable whose value is sent to URL as X-Api-Key. Without
	// it, $ANTHROPIC_API_KEY or else $ANTHROPIC_AUTH_TOKEN goes to the default URL's host,
	// $OPENROUTER_API_KEY to openrouter.ai, and no key anywhere else.
	KeyEnv string
	// Read is [decider.Text], the default, or [decider.Reasoned].
	Read decider.Reading
	// Prompt replaces the default template.
	Prompt decider.Prompt
	// Extra sets fields of the request, such as "thinking" or "max_tokens". Those under
	// "output_config" are added to the decider's own. A nil value removes a field.
	Extra map[string]any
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
	client *remote.Client
	chat   *chat.Model
	model  string
}

// New returns a decider for the model. It does not contact the server. Nil options mean the defaults.
func New(model string, opts *Options) (*Decider, error) {
	o := *cmp.Or(opts, &Options{})
	switch {
	case strings.TrimSpace(model) == "":
		return nil, errors.New("anthropic: no model named, such as claude-haiku-4-5")
	case o.Read == decider.Logprobs:
		return nil, errors.New("anthropic: this API gives no logprobs; give --read text (in Go, leave Read empty)")
	}
	home := cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")
	client, err := remote.New(remote.Config{
		URL: cmp.Or(o.URL, home), Route: "/v1/messages", KeyEnv: o.KeyEnv, KeyHeader: keyHeader,
		Providers: []remote.Provider{
			{KeyEnv: "ANTHROPIC_API_KEY", URL: home, Header: keyHeader},
			{KeyEnv: "ANTHROPIC_AUTH_TOKEN", URL: home},
			remote.OpenRouter,
		},
		Header: http.Header{"Anthropic-Version": {apiVersion}},
		HTTP:   o.HTTPClient, Timeout: o.Timeout, Retries: o.Retries,
		Advice: map[error]string{
			decider.ErrUnavailable:   "check the URL, or try again later",
			decider.ErrModelNotFound: "name a model that the service lists under /v1/models",
			decider.ErrUnauthorized:  "set $ANTHROPIC_API_KEY (it is sent only to $ANTHROPIC_BASE_URL, or else api.anthropic.com), or name the variable that holds this server's key",
			remote.ErrNoRoute:        "check that the URL serves Anthropic's Messages API",
			gate.ErrTooLong:          "shorten the text, or use a model with a larger window",
		},
	})
	if err != nil {
		return nil, named(err)
	}
	d := &Decider{client: client, model: model}
	if d.chat, err = chat.New(d.protocol(), chat.Settings{Read: cmp.Or(o.Read, decider.Text), Prompt: o.Prompt, Extra: o.Extra}); err != nil {
		return nil, named(err)
	}
	return d, nil
}

func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("anthropic: %w", err)
}

// Decide asks the model. Its errors wrap those of package decider, or [gate.ErrTooLong].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answer, err := d.chat.Decide(ctx, q)
	return answer, named(err)
}

// Write implements [decider.Writer].
func (d *Decider) Write(ctx context.Context, prompt string) (string, error) {
	text, err := d.chat.Write(ctx, prompt)
	return text, named(err)
}

// Ready reports whether the server would answer now. It spends model time only after a failure.
func (d *Decider) Ready(ctx context.Context) error { return d.client.Ready(ctx, d) }

// Reading returns how answers are read.
func (d *Decider) Reading() decider.Reading { return d.chat.Reading() }

// Model returns the model's name.
func (d *Decider) Model() string { return d.model }

// URL returns the address that is asked, without any credentials.
func (d *Decider) URL() string { return d.client.Endpoint() }

// Identity implements [decider.Identifier]. It holds the model's digest if the server is Ollama.
func (d *Decider) Identity(ctx context.Context) (string, error) {
	version, err := d.client.ModelVersion(ctx, d.model)
	if err != nil {
		return "", named(err)
	}
	return fmt.Sprintf("anthropic %s model=%q version=%q fields=%s %s", d.client.Identity(), d.model, version, d.chat.Digest(), d.chat.Identity()), nil
}
