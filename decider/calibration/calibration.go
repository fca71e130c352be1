// Package calibration corrects a model that favours an option.
//
// A small model may rank cases well and still call every mail spam. [Fit] learns that lean
// from a few labelled cases, and [New] wraps the model so that it is taken out. The
// correction keeps the model's ranking: a case that gave one option better odds against
// another still does.
package calibration

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/wrap"
	"github.com/unsway/unsway/gate"
)

// A Calibration holds the corrections of one model.
type Calibration struct {
	// Model is the name of the model that was fitted, if its decider has one. [New] refuses
	// another model. Clear it after renaming a model.
	Model       string       `json:"model,omitempty"`
	Corrections []Correction `json:"corrections"`
	// Read is how the model's answers were read, if not by logprobs. [New] refuses another reading.
	Read decider.Reading `json:"read,omitempty"`
}

// A Correction is for one question with these options in this order. It makes the
// probability of option i proportional to p[i]^Scale * exp(Bias[i]).
type Correction struct {
	Question string    `json:"question"`
	Options  []string  `json:"options"`
	Scale    float64   `json:"scale"`
	Bias     []float64 `json:"bias"`
	// Cases is how many cases it was fitted on. Of those, the model got RightBefore right
	// without it and RightAfter with it; expect less gain on new cases.
	Cases       int `json:"cases"`
	RightBefore int `json:"right_before"`
	RightAfter  int `json:"right_after"`
}

// Find returns the correction for a question, or nil. Spacing and Unicode composition do
// not count, since editors change them unseen.
func (c *Calibration) Find(question string, options []string) *Correction {
	for i, r := range c.Corrections {
		if sameText(r.Question, question) && slices.EqualFunc(r.Options, options, sameText) {
			return &c.Corrections[i]
		}
	}
	return nil
}

// Merge adds the corrections of other, which replace those for the same question and options.
func (c *Calibration) Merge(other *Calibration) error {
	if !sameModel(c.Model, other.Model) {
		return fmt.Errorf("calibration: one is for model %q and the other for %q", c.Model, other.Model)
	}
	if len(c.Corrections) > 0 && !sameReading(c.Read, other.Read) {
		return fmt.Errorf("calibration: one is for the reading %q and the other for %q", orLogprobs(c.Read), orLogprobs(other.Read))
	}
	c.Model, c.Read = cmp.Or(c.Model, other.Model), other.Read
	for _, r := range other.Corrections {
		if old := c.Find(r.Question, r.Options); old != nil {
			*old = r
		} else {
			c.Corrections = append(c.Corrections, r)
		}
	}
	return nil
}

// A Decider corrects the answers to the questions that it has a correction for, and passes
// all others on unchanged. It is safe for concurrent use.
type Decider struct {
	inner       gate.Decider
	calibration Calibration
	digest      [sha256.Size]byte
}

// New wraps d with a copy of c. Put a cache inside it, so that a new fit keeps the cached answers.
func New(d gate.Decider, c *Calibration) (*Decider, error) {
	if d == nil || c == nil {
		return nil, errors.New("calibration: no decider or no calibration")
	}
	if err := c.validate(); err != nil {
		return nil, fmt.Errorf("calibration: %w", err)
	}
	if model := modelOf(d); !sameModel(c.Model, model) {
		return nil, fmt.Errorf("calibration: it was fitted for model %q, not %q; fit it again", c.Model, model)
	}
	if read := readingOf(d); !sameReading(c.Read, read) {
		return nil, fmt.Errorf("calibration: it was fitted for the reading %q, not %q; fit it again", orLogprobs(c.Read), orLogprobs(read))
	}
	encoded, err := json.Marshal(c)
	if err != nil {
		return nil, fmt.Errorf("calibration: %w", err)
	}
	w := &Decider{inner: d, digest: sha256.Sum256(encoded)}
	for _, r := range c.Corrections {
		r.Options, r.Bias = slices.Clone(r.Options), slices.Clone(r.Bias)
		w.calibration.Corrections = append(w.calibration.Corrections, r)
	}
	return w, nil
}

// Decide answers one query.
func (w *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	return wrap.One(w.DecideBatch(ctx, []gate.Query{q}))
}

// DecideBatch asks in one batch if the wrapped decider takes batches.
func (w *Decider) DecideBatch(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	answers := make([]gate.Answer, len(qs))
	err := wrap.Ask(ctx, w.inner, qs, func(i int, a gate.Answer) {
		if r := w.calibration.Find(qs[i].Question, qs[i].Options); r != nil {
			a.Probs = softmax(logs(a.Probs), r.Scale, r.Bias)
		}
		answers[i] = a
	})
	if err != nil {
		return nil, err
	}
	return answers, nil
}

// Batches reports whether the wrapped decider gains from batches.
func (w *Decider) Batches() bool { return wrap.Batches(w.inner) }

// Unwrap returns the decider that is corrected.
func (w *Decider) Unwrap() gate.Decider { return w.inner }

// Identity is the wrapped decider's identity and a digest of the corrections.
func (w *Decider) Identity(ctx context.Context) (string, error) {
	identity, err := wrap.Identity(ctx, w.inner)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("calibration=%x %s", w.digest, identity), nil
}

func modelOf(d gate.Decider) string {
	if named, ok := wrap.Innermost(d).(interface{ Model() string }); ok {
		return strings.TrimSuffix(named.Model(), ":latest")
	}
	return ""
}

// readingOf returns "" for logprobs, and for a decider that has only one way to answer.
func readingOf(d gate.Decider) decider.Reading {
	if r, ok := wrap.Innermost(d).(interface{ Reading() decider.Reading }); ok && r.Reading() != decider.Logprobs {
		return r.Reading()
	}
	return ""
}

func orLogprobs(r decider.Reading) decider.Reading { return cmp.Or(r, decider.Logprobs) }

func sameReading(a, b decider.Reading) bool { return orLogprobs(a) == orLogprobs(b) }

func sameText(a, b string) bool { return a == b || plain(a) == plain(b) }

func plain(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }

func sameModel(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
