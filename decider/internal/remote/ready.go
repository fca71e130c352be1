package remote

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
)

// Ready reports whether d, which uses this client, could answer now. It asks for the server's
// list of models, which costs no model time. But many servers show that list to anyone, and
// some refuse it to a key that may use the model. So if the list is refused, or the last
// request failed, one short query settles it.
func (c *Client) Ready(ctx context.Context, d gate.Decider) error {
	_, rest := splitRoute(c.route)
	err := c.get(ctx, strings.TrimSuffix(c.endpoint.Path, rest)+"/models", new(any))
	return c.Confirm(ctx, d, err)
}

// Confirm is [Client.Ready] for a back end that has asked for the list itself.
func (c *Client) Confirm(ctx context.Context, d gate.Decider, listErr error) error {
	refusal, refused := errors.AsType[*StatusError](listErr)
	var status int32
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !refused && isOutage(listErr):
		return c.Advise(listErr)
	case isOutage(listErr) && refusal.Code != http.StatusNotFound && refusal.Code != http.StatusMethodNotAllowed:
		status = int32(refusal.Code)
	}
	if c.failing.Load() || status != 0 && status != c.usualRefusal.Load() {
		if err := c.try(ctx, d); err != nil {
			return err
		}
	}
	c.usualRefusal.Store(status)
	return nil
}

// try asks d one short query, which concurrent callers share. The query outlives ctx, because
// Ollama stops loading a model when its client leaves, and would then never become ready.
func (c *Client) try(ctx context.Context, d gate.Decider) error {
	done := c.trials.DoChan("", func() (any, error) {
		return d.Decide(context.WithoutCancel(ctx), gate.Query{Scene: "The sky is blue.", Question: "Is this English?", Options: []string{"yes", "no"}})
	})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case result := <-done:
		if isOutage(result.Err) {
			return result.Err
		}
		return nil
	}
}

// isOutage reports whether every request would fail with err. A rate limit is no outage, since it ends by
// itself.
func isOutage(err error) bool {
	if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.Code == http.StatusTooManyRequests {
		return false
	}
	return errors.Is(err, decider.ErrUnavailable) || errors.Is(err, decider.ErrUnauthorized) ||
		errors.Is(err, decider.ErrModelNotFound) || errors.Is(err, ErrNoRoute)
}
