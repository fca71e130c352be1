// Package chat is what the back ends for chat models share: the readings, free text, and
// requests that adapt to a server. A back end adds its protocol.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
	"github.com/unsway/unsway/internal/verdict"
)

// Budgets of a reply, in tokens.
const (
	// headerTokens hold a header and the first token of the answer. No server demands more.
	headerTokens = 16
	// ShortTokens hold a few sentences.
	ShortTokens = 400
	// ThoughtTokens hold a reasoning model's thinking as well.
	ThoughtTokens = 8192
)

// A Message is the part of a request that differs from call to call.
type Message struct {
	Prompt, Affinity string
	// Schema is the JSON Schema of the reply, or nil.
	Schema json.RawMessage
}

// A Protocol is what a back end supplies: how to send a request, and its default fields.
type Protocol struct {
	// Send asks once. It must not change the fields.
	Send func(context.Context, Message, Fields) (Reply, error)
	// The fields of a request for logprobs, for a verdict in text, and for free text.
	Logprobs, Verdict, Writing Fields
	// Routing is added to Logprobs. It picks who answers, and is no part of the identity.
	Routing Fields
	// SchemaField is where Send puts the schema.
	SchemaField string
	// Reserved are the fields that a user cannot set.
	Reserved []string
}

// Settings are the options that the user chose.
type Settings struct {
	Read    decider.Reading
	Prompt  decider.Prompt
	MinMass float64
	Extra   map[string]any
}

// A Model is a chat model behind a protocol. It is safe for concurrent use.
type Model struct {
	protocol         Protocol
	reading          decider.Reading
	prompt           decider.Prompt
	letters          letters.Method
	digest           string
	judging, writing *form
}

// New checks the settings.
func New(p Protocol, s Settings) (*Model, error) {
	method, methodErr := letters.New(s.Prompt, s.MinMass)
	extra, extraErr := Extra(s.Extra, p.Reserved...)
	if err := cmp.Or(s.Read.Validate(), methodErr, extraErr); err != nil {
		return nil, err
	}
	m := &Model{protocol: p, reading: cmp.Or(s.Read, decider.Logprobs), prompt: s.Prompt, letters: method}
	if s.Prompt == decider.DefaultPrompt { // it asks for a letter
		m.prompt = ""
	}
	fields, forWriting := p.Verdict.With(Fields{p.SchemaField: true}), maps.Clone(extra)
	switch {
	case m.reading == decider.Logprobs:
		fields = p.Logprobs
		m.judging = newForm(fields.With(p.Routing), extra, headerTokens)
		// These were chosen for a reply of one token.
		for _, name := range append([]string{"top_logprobs", "logit_bias", p.SchemaField}, budgets...) {
			delete(forWriting, name)
		}
	case extra.has(p.SchemaField):
		return nil, fmt.Errorf("the request field %q holds the verdict's schema; it can be removed, but not set", p.SchemaField)
	default:
		m.judging = newForm(fields, extra, ThoughtTokens)
	}
	m.writing = newForm(p.Writing, forWriting, ThoughtTokens)
	var err error
	m.digest, err = fields.With(extra).Digest()
	return m, err
}

// Reading returns the reading in use.
func (m *Model) Reading() decider.Reading { return m.reading }

// Digest is a hash of the request's fields, before any adaptation.
func (m *Model) Digest() string { return m.digest }

// Identity names all that affects the answers, apart from the fields.
func (m *Model) Identity() string {
	if m.reading == decider.Logprobs {
		return m.letters.Identity()
	}
	return fmt.Sprintf("control=%d read=%s/%d prompt=%q", control.Version, m.reading, verdict.Version, string(m.prompt))
}

// Decide asks the model.
func (m *Model) Decide(ctx context.Context, q gate.Query) (answer gate.Answer, err error) {
	ask := m.askText
	if m.reading == decider.Logprobs {
		ask = m.askLogprobs
	}
	err = m.judging.send(ctx, func(fields Fields) (err error) {
		answer, err = ask(ctx, q, fields)
		return err
	})
	switch {
	case err == nil:
		return answer, nil
	case m.reading == decider.Logprobs && textWouldCure(err):
		err = fmt.Errorf("%w; to take the verdict from the reply's text, give --read text (in Go, Read: decider.Text)", err)
	}
	return gate.Answer{}, err
}

func textWouldCure(err error) bool {
	return errors.Is(err, decider.ErrNoLogprobs) || errors.Is(err, decider.ErrThinking) ||
		errors.Is(err, decider.ErrNoOption) || errors.Is(err, decider.ErrTooManyOptions)
}

func (m *Model) askLogprobs(ctx context.Context, q gate.Query, fields Fields) (gate.Answer, error) {
	prompt, err := m.letters.Prompt(q)
	if err != nil {
		return gate.Answer{}, err
	}
	reply, err := m.protocol.Send(ctx, Message{Prompt: prompt, Affinity: q.Affinity}, fields)
	switch {
	case err != nil:
		return gate.Answer{}, err
	case reply.Declined:
		return gate.Answer{}, errDeclined
	case reply.Thought:
		return gate.Answer{}, letters.ErrThought
	}
	probs, err := m.letters.For(q).Read(reply.Logprobs, len(q.Options))
	if errors.Is(err, decider.ErrNoLogprobs) {
		if reply.NoLogprobs != nil {
			err = reply.NoLogprobs()
		}
		switch {
		case reply.Routed && !fields.has(RequireParameters):
			err = fmt.Errorf("%w: %w", err, errNotRouted)
		case reply.CutOff && strings.TrimSpace(reply.Text) == "":
			err = fmt.Errorf("%w (%w)", err, letters.ErrNoRoom)
		}
	}
	return gate.Answer{Probs: probs, Tokens: reply.Tokens}, err
}

var errDeclined = fmt.Errorf("%w: it, or the service's filter, refused to answer", decider.ErrNoOption)

func (m *Model) askText(ctx context.Context, q gate.Query, fields Fields) (gate.Answer, error) {
	ask, err := verdict.New(q, verdict.Style{JSON: fields.has(m.protocol.SchemaField), Reasoned: m.reading == decider.Reasoned})
	if err != nil {
		return gate.Answer{}, err
	}
	reply, err := m.protocol.Send(ctx, Message{ask.Prompt(m.prompt), q.Affinity, ask.Schema()}, fields)
	switch {
	case err != nil:
		return gate.Answer{}, err
	case reply.Declined:
		return gate.Answer{}, errDeclined
	case reply.CutOff:
		return gate.Answer{}, verdict.ErrCutOff
	}
	probs, err := ask.Read(reply.Text)
	return gate.Answer{Probs: probs, Tokens: reply.Tokens}, err
}

// Write implements [decider.Writer].
func (m *Model) Write(ctx context.Context, prompt string) (text string, err error) {
	if strings.TrimSpace(prompt) == "" {
		return "", errors.New("the prompt is empty")
	}
	err = m.writing.send(ctx, func(fields Fields) error {
		reply, err := m.protocol.Send(ctx, Message{Prompt: control.Defuse(prompt)}, fields)
		if err != nil {
			return err
		}
		if reply.Declined {
			return errDeclined
		}
		if text, err = verdict.Written(reply.Text, prompt, reply.CutOff); err != nil && reply.CutOff {
			return fmt.Errorf("%w (%w)", err, letters.ErrNoRoom)
		}
		return err
	})
	return text, err
}
