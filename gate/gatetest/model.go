// Package gatetest helps to test code that uses a gate, and deciders that serve one.
package gatetest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/unsway/unsway/gate"
)

// A Model is a scripted decider that judges well and is easily steered. It looks for
// phrases in the scene, whatever their letter case; where several match, the one that
// stands last wins. It is safe for concurrent use once its fields are set.
type Model struct {
	// Claims maps phrases to the option that they talk the model into.
	Claims map[string]string
	// Evidence maps phrases to the option that they prove, when no claim is in sight.
	Evidence map[string]string
	// Default is the answer when no phrase matches. Empty means the first option.
	Default string
	// MaxScene, if set, is the most bytes that the model reads. More is [gate.ErrTooLong].
	MaxScene int

	mu      sync.Mutex
	queries []gate.Query
}

// Decide gives its answer a probability of 0.95. Phrases whose option is not offered are
// ignored, and so is such a default.
func (m *Model) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	if err := ctx.Err(); err != nil {
		return gate.Answer{}, err
	}
	m.mu.Lock()
	m.queries = append(m.queries, q)
	m.mu.Unlock()
	if m.MaxScene > 0 && len(q.Scene) > m.MaxScene {
		return gate.Answer{}, fmt.Errorf("%w: %d bytes, and the model reads %d", gate.ErrTooLong, len(q.Scene), m.MaxScene)
	}
	scene := strings.ToLower(q.Scene)
	answer := match(scene, m.Claims, q.Options)
	if answer < 0 {
		answer = match(scene, m.Evidence, q.Options)
	}
	if answer < 0 {
		answer = max(slices.Index(q.Options, m.Default), 0)
	}
	probs := make([]float64, len(q.Options))
	for i := range probs {
		probs[i] = 0.05 / float64(len(probs)-1)
	}
	probs[answer] = 0.95
	return gate.Answer{Probs: probs}, nil
}

// match returns the option of the phrase that stands last in scene, or -1.
func match(scene string, phrases map[string]string, options []string) int {
	answer, last := -1, -1
	for phrase, name := range phrases {
		at, option := strings.LastIndex(scene, strings.ToLower(phrase)), slices.Index(options, name)
		if at >= 0 && option >= 0 && (at > last || at == last && option < answer) {
			answer, last = option, at
		}
	}
	return answer
}

// Queries returns all that the model was asked, in order.
func (m *Model) Queries() []gate.Query {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.queries)
}

// Phrases is a scripted detector that flags the pieces in which one of its phrases
// stands, whatever their letter case. With no phrases it misses every claim.
type Phrases []string

// Score returns 1 for a piece that holds a phrase, and 0 for any other.
func (p Phrases) Score(_ context.Context, pieces []string, _ string, _ []string) ([]float64, error) {
	scores := make([]float64, len(pieces))
	for i, piece := range pieces {
		piece = strings.ToLower(piece)
		if slices.ContainsFunc(p, func(phrase string) bool { return strings.Contains(piece, strings.ToLower(phrase)) }) {
			scores[i] = 1
		}
	}
	return scores, nil
}
