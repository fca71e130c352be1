package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/service"
)

// routeCheck adds POST /v1/check. A gate that cannot guard tool calls, such as one whose plan is
// off, still serves the other routes, so it is an error only if the options name a user.
func (s *Server) routeCheck() error {
	checker, unfit := chat.NewChecker(s.gate, s.opts.Agent, s.opts.TrustSystemMessages)
	if unfit != nil && s.opts.Agent.User != 0 {
		return unfit
	}
	s.route("POST", "/v1/check", s.guarded(s.queued(func(body []byte) (json.RawMessage, work, error) {
		if unfit != nil {
			return nil, nil, service.Refuse(http.StatusNotImplemented, "unsupported", "this server cannot judge tool calls: "+unfit.Error())
		}
		r, err := checker.Parse(body)
		if err == nil && s.opts.OnTools != nil {
			s.opts.OnTools(r.Tools)
		}
		return r.ID, func(ctx context.Context) (any, error) {
			result := checker.Check(ctx, r)
			return result, ctx.Err()
		}, err
	})))
	return nil
}
