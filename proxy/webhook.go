package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/wire"
)

// webhookShare is how much of the time that is left a webhook gets. Its silence then denies
// one call, and does not fail the whole reply.
const webhookShare = 0.8

// ErrWebhook means that a [Webhook] gave no clear answer. Such an error quotes neither the call nor the URL.
var ErrWebhook = errors.New("the approval webhook failed")

// A webhookError is an [ErrWebhook] with its cause, all of which a guard may log.
type webhookError struct{ cause error }

func (e webhookError) Error() string        { return fmt.Sprintf("%v: %v", ErrWebhook, e.cause) }
func (e webhookError) Unwrap() []error      { return []error{ErrWebhook, e.cause} }
func (e webhookError) LogValue() slog.Value { return slog.StringValue(e.Error()) }

type approvalRequest struct {
	Version int           `json:"version"`
	Tool    string        `json:"tool"`
	Input   string        `json:"input"`
	Reason  string        `json:"reason"`
	Culprit *chat.Culprit `json:"culprit,omitempty"`
}

// Webhook returns an [agent.Options.Approve] that posts each call to a URL, with the key, if there
// is one, as a bearer token. Only the answer {"approved": true} lets the call run.
func Webhook(address, key string) (func(context.Context, agent.Decision) (bool, error), error) {
	if _, err := parseURL(address); err != nil {
		return nil, fmt.Errorf("proxy: the webhook %w", err)
	}
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return func(ctx context.Context, d agent.Decision) (bool, error) {
		if deadline, ok := ctx.Deadline(); ok {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, time.Duration(webhookShare*float64(time.Until(deadline))))
			defer cancel()
		}
		body, _ := json.Marshal(approvalRequest{wire.Version, d.Tool, d.Input, d.Reason, (*chat.Culprit)(d.Culprit)}) // strings always encode
		r, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil {
			return false, err
		}
		if r.Header.Set("Content-Type", typeJSON); key != "" {
			r.Header.Set("Authorization", "Bearer "+key)
		}
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(r.Header))
		reply, err := client.Do(r)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			// Its URL may be a secret.
			return false, webhookError{failed.Err}
		}
		defer reply.Body.Close()
		return readApproval(reply)
	}, nil
}

func readApproval(reply *http.Response) (bool, error) {
	if reply.StatusCode != http.StatusOK {
		return false, webhookError{fmt.Errorf("it answered with status %d", reply.StatusCode)}
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, 1<<20))
	answer, invalid := chat.Parse(string(body), "approved")
	if err != nil || invalid != nil || !answer.Get("approved").IsBool() {
		return false, webhookError{errors.New(`its answer is neither {"approved": true} nor {"approved": false}`)}
	}
	return answer.Get("approved").Bool(), nil
}
