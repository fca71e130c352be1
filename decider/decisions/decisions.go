// Package decisions asks a decision model through OpenAI's /v1/decisions.
//
// The server builds the prompt and returns the options' probabilities.
package decisions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/chat"
	"github.com/unsway/unsway/decider/internal/choices"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
)

// Options are a decider's settings. The zero value is the default.
type Options struct {
	// URL is the server's base URL, with or without /v1, or the full endpoint. The default
	// is $OPENAI_BASE_URL, or else https://api.openai.com.
	URL string
	// KeyEnv names an environment variable whose value is sent to URL as a bearer token.
	// Without it, $OPENAI_API_KEY goes to the default URL's host, and no key anywhere else.
	KeyEnv string
	// Extra sets fields of the request, such as "safety_identifier".
	Extra map[string]any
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
	client        *remote.Client
	model, digest string
	fields        chat.Fields
}

// New returns a decider for the model. It does not contact the server. Nil options mean the defaults.
func New(model string, opts *Options) (*Decider, error) {
	o := *cmp.Or(opts, &Options{})
	if strings.TrimSpace(model) == "" {
		return nil, errors.New("decisions: no model named, such as gpt-6-luna")
	}
	home := remote.OpenAI()
	client, clientErr := remote.New(remote.Config{
		URL: cmp.Or(o.URL, home.URL), Route: "/v1/decisions", KeyEnv: o.KeyEnv, Providers: []remote.Provider{home},
		HTTP: o.HTTPClient, Timeout: o.Timeout, Retries: o.Retries,
		Advice: map[error]string{
			decider.ErrUnavailable:   "check the URL, or try again later",
			decider.ErrModelNotFound: "name a decision model, such as gpt-6-luna",
			decider.ErrUnauthorized:  remote.OpenAIKeyAdvice,
			remote.ErrNoRoute:        "check the URL; chat models need the openai decider",
			gate.ErrTooLong:          "shorten the text",
		},
	})
	extra, extraErr := chat.Extra(o.Extra, "model", "input", "questions")
	fields := extra.With(chat.Fields{"model": model})
	digest, digestErr := fields.Digest()
	if err := cmp.Or(clientErr, extraErr, digestErr); err != nil {
		return nil, fmt.Errorf("decisions: %w", err)
	}
	return &Decider{client, model, digest, fields}, nil
}

// Decide asks the query as one choice question. Its errors wrap those of package decider,
// or [gate.ErrTooLong].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answer, err := d.decide(ctx, q)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("decisions: %w", err)
	}
	return answer, nil
}

func (d *Decider) decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	options, err := choices.Names(q.Options)
	if err != nil {
		return gate.Answer{}, err
	}
	post := func(input string) (r reply, err error) {
		request := d.fields.With(chat.Fields{"input": input, "questions": []question{newQuestion(q.Question, options)}})
		err = d.client.Post(ctx, q.Affinity, request.Body(), &r)
		return r, err
	}
	input := choices.Scene(q)
	r, err := post(input)
	if err == nil && remote.LooksCut(input, r.Usage.InputTokens) {
		err = remote.CheckUncut(ctx, r.Usage.InputTokens, func() (int, error) {
			padded, err := post(input + remote.Padding)
			return padded.Usage.InputTokens, err
		})
	}
	if err != nil {
		return gate.Answer{}, err
	}
	probs, err := r.read(options)
	return gate.Answer{Probs: probs, Tokens: max(0, r.Usage.InputTokens)}, err
}

// Ready reports whether the server would answer now. It spends model time only after a failure.
func (d *Decider) Ready(ctx context.Context) error { return d.client.Ready(ctx, d) }

// Model returns the model's name.
func (d *Decider) Model() string { return d.model }

// URL returns the address that is asked, without any credentials.
func (d *Decider) URL() string { return d.client.Endpoint() }

// Identity implements [decider.Identifier].
func (d *Decider) Identity(context.Context) (string, error) {
	return fmt.Sprintf("decisions %s model=%q fields=%s control=%d", d.client.Identity(), d.model, d.digest, control.Version), nil
}
