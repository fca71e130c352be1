package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/unsway/unsway/internal/service"
)

// work asks the model about a request, and returns the reply.
type work func(ctx context.Context) (reply any, err error)

// queued serves a route that asks the model. The function plan reads a request's body, so that a bad one is
// refused without waiting; the id that it returns goes into any error.
func (s *Server) queued(plan func(body []byte) (id json.RawMessage, do work, err error)) http.HandlerFunc {
	return s.service.Held(func(w http.ResponseWriter, r *http.Request) {
		body, err := s.service.ReadBody(w, r)
		if err != nil {
			writeError(w, nil, err)
			return
		}
		var reply any
		id, do, err := plan(body)
		if err == nil {
			err = s.service.Work(r, func(ctx context.Context) (err error) {
				reply, err = do(ctx)
				return err
			})
		}
		if err != nil {
			writeError(w, id, err)
			return
		}
		service.WriteJSON(w, http.StatusOK, reply)
	})
}

func writeError(w http.ResponseWriter, id json.RawMessage, err error) { service.WriteError(w, id, err) }
