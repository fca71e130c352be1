package server

import (
	"context"
	"encoding/json"

	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/telemetry"
)

func (s *Server) decide(body []byte) (json.RawMessage, work, error) {
	c, err := wire.ParseCase(body, s.gate.Trust())
	return c.ID, func(ctx context.Context) (any, error) {
		if c.ID != nil {
			ctx = telemetry.WithID(ctx, c.Name())
		}
		r, err := s.gate.Decide(ctx, c.Case)
		return wire.NewResult(c, r), err
	}, err
}
