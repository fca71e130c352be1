package main

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/config"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/proxy"
	"github.com/unsway/unsway/tooloutput"
)

// newCallLogger returns a logger for the calls that are not allowed. Without content it names only
// the kind of a judge's error, since a model server may quote the text that it was sent.
func newCallLogger(w io.Writer, content bool) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if err, ok := a.Value.Any().(error); ok && !content {
			a.Value = slog.StringValue(withoutContent(err))
		}
		return a
	}}))
}

func withoutContent(err error) string {
	if errors.As(err, new(*config.Error)) || errors.Is(err, proxy.ErrWebhook) {
		return err.Error()
	}
	for _, kind := range []error{
		agent.ErrUnfitModel, decider.ErrUnavailable, decider.ErrUnauthorized, decider.ErrModelNotFound, decider.ErrNoLogprobs,
		decider.ErrNoOption, decider.ErrBadReply, gate.ErrTooLong, gate.ErrBudget, tooloutput.ErrTooLarge, tooloutput.ErrTooDeep,
		context.DeadlineExceeded, context.Canceled,
	} {
		if errors.Is(err, kind) {
			return kind.Error()
		}
	}
	return "withheld; --log-content shows it"
}
