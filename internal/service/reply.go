package service

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/unsway/unsway/internal/wire"
)

// A refusal is an error of the server's own, as opposed to a decision's.
type refusal struct {
	status        int
	code, message string
}

// Refuse returns an error that is sent with this status and code.
func Refuse(status int, code, message string) error { return refusal{status, code, message} }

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

// Describe returns the status and the code under which an error is sent.
func Describe(err error) (status int, code string) {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status, r.code
	}
	code = wire.ErrorCode(err)
	return statusOf[code], code
}

// WriteError sends an error as a [wire.Failure].
func WriteError(w http.ResponseWriter, id json.RawMessage, err error) {
	status, code := Describe(err)
	WriteJSON(w, status, wire.Failure{ID: id, Error: err.Error(), Code: code})
}

// WriteJSON writes a whole reply.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = wire.NewEncoder(w).Encode(body) // it fails only if the client has left
}

// IsRefusal reports whether err comes from [Refuse].
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }
