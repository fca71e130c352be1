package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/unsway/unsway/internal/wire"
)

// A refusal is an error of the server's own, as opposed to a decision's.
type refusal struct {
	status        int
	code, message string
}

func (r refusal) Error() string { return r.message }

// statusClientLeft is nginx's status for a request that was given up. Only metrics see it.
const statusClientLeft = 499

var statusOf = map[string]int{
	wire.CodeInvalid:     http.StatusBadRequest,
	wire.CodeTooLong:     http.StatusRequestEntityTooLarge,
	wire.CodeBudget:      http.StatusUnprocessableEntity,
	wire.CodeCanceled:    statusClientLeft,
	wire.CodeModel:       http.StatusBadGateway,
	wire.CodeUnavailable: http.StatusServiceUnavailable,
	wire.CodeTimeout:     http.StatusGatewayTimeout,
}

// explain names the limit behind a bare "context deadline exceeded".
func (s *Server) explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no verdict within the server's time limit of %v: %w", s.opts.Timeout, err)
	}
	return err
}

func writeError(w http.ResponseWriter, id json.RawMessage, err error) {
	failure := wire.NewFailure(id, err)
	status := statusOf[failure.Code]
	if r, ok := errors.AsType[refusal](err); ok {
		status, failure.Code = r.status, r.code
	}
	writeJSON(w, status, failure)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = wire.NewEncoder(w).Encode(body) // it fails only if the client has left
}
