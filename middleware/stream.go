package middleware

import (
	"bytes"
	"context"
	"sync"

	"github.com/tmc/langchaingo/llms"
)

// A heldStream keeps a response's chunks from the caller until its calls have verdicts.
// Providers send calls down the same stream as text, with nothing to tell them apart.
type heldStream struct {
	settings      llms.CallOptions
	off, holdsAll bool

	mu      sync.Mutex
	holding bool
	held    []func(context.Context) error
}

// newHeldStream holds everything if tools were offered. If none were, text flows until a
// chunk could be the start of a call's arguments.
func newHeldStream(settings llms.CallOptions, toolsOffered, off bool) *heldStream {
	return &heldStream{settings: settings, holdsAll: toolsOffered, holding: toolsOffered, off: off}
}

// options returns the options that replace the caller's streaming functions.
func (s *heldStream) options() []llms.CallOption {
	var options []llms.CallOption
	if send := s.settings.StreamingFunc; send != nil && !s.off {
		options = append(options, llms.WithStreamingFunc(func(ctx context.Context, chunk []byte) error {
			chunk = bytes.Clone(chunk)
			return s.offer(ctx, chunk, func(ctx context.Context) error { return send(ctx, chunk) })
		}))
	}
	if send := s.settings.StreamingReasoningFunc; send != nil && !s.off {
		options = append(options, llms.WithStreamingReasoningFunc(func(ctx context.Context, reasoning, chunk []byte) error {
			reasoning, chunk = bytes.Clone(reasoning), bytes.Clone(chunk)
			return s.offer(ctx, chunk, func(ctx context.Context) error { return send(ctx, reasoning, chunk) })
		}))
	}
	return options
}

func (s *heldStream) offer(ctx context.Context, chunk []byte, send func(context.Context) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holding = s.holding || bytes.ContainsRune(chunk, '{'); !s.holding {
		return send(ctx)
	}
	s.held = append(s.held, send)
	return nil
}

// release sends the held chunks as they came.
func (s *heldStream) release(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, send := range s.held {
		if err := send(ctx); err != nil {
			return err
		}
	}
	return nil
}

// replace drops the held chunks, which have a denied call among them, and sends only the
// response's text.
func (s *heldStream) replace(ctx context.Context, response *llms.ContentResponse) error {
	if !s.holdsAll {
		return nil // The text before the call has been sent.
	}
	for _, choice := range response.Choices {
		if choice.Content == "" {
			continue
		}
		if send := s.settings.StreamingFunc; send != nil {
			if err := send(ctx, []byte(choice.Content)); err != nil {
				return err
			}
		}
		if send := s.settings.StreamingReasoningFunc; send != nil {
			if err := send(ctx, []byte(choice.ReasoningContent), []byte(choice.Content)); err != nil {
				return err
			}
		}
	}
	return nil
}
