package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/internal/wire"
)

// Why a reply cannot be judged. No error quotes a reply, as the client and the log both get it.
var (
	errStrayCall    = errors.New("it has a tool call in a place or form that the proxy does not know")
	errCutShort     = errors.New("it ends early")
	errCompressed   = errors.New("it is compressed with neither gzip nor zstd")
	errTooManyCalls = fmt.Errorf("it has more than %d tool calls", chat.MaxCalls)
	errTooLong      = fmt.Errorf("it is larger than the limit of %d MiB, or %d MiB for one event", maxReply>>20, wire.MaxLine>>20)
)

// badReply returns the refusal of a reply, or nil for no error. It leaves a refusal as it is.
func badReply(err error) error {
	if err == nil || service.IsRefusal(err) {
		return err
	}
	return service.Refuse(http.StatusBadGateway, "bad_reply", "the model server's reply cannot be checked for tool calls: "+err.Error())
}

func badRequest(err error) error {
	return service.Refuse(http.StatusBadRequest, wire.CodeInvalid, "the request cannot be guarded: "+err.Error())
}

// explain logs why a forwarded request failed, and returns what its client is told.
func (p *Proxy) explain(r *http.Request, err error) error {
	told := err
	switch ended := r.Context().Err(); {
	case errors.Is(ended, context.Canceled):
		return ended
	case ended != nil:
		told = service.Refuse(http.StatusGatewayTimeout, wire.CodeTimeout, fmt.Sprintf("no whole reply within the proxy's time limit of %v", p.opts.ReplyTimeout))
	case errors.As(err, new(*http.MaxBytesError)):
		return p.service.TooLarge()
	case !service.IsRefusal(err):
		told = service.Refuse(http.StatusBadGateway, "upstream_unavailable", "the model server cannot be reached, or broke off; the proxy's log says why")
	}
	_, code := service.Describe(told)
	slog.WarnContext(r.Context(), "unsway: no reply for the agent", "route", r.Pattern, "code", code, "error", err)
	return told
}

// writeError sends an error in the form of the API that the client speaks.
func writeError(w http.ResponseWriter, r *http.Request, err error) {
	var spoken api = openAI{}
	switch {
	case strings.HasPrefix(r.URL.Path, "/api/"):
		spoken = ollama{}
	case strings.HasPrefix(r.URL.Path, "/v1/messages") || r.Header.Get("Anthropic-Version") != "":
		spoken = anthropic{}
	}
	status, body := describe(spoken, err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // it fails only if the client has left
}

func describe(spoken api, err error) (status int, body string) {
	status, code := service.Describe(err)
	return status, spoken.errorJSON(status, code, "unsway: "+err.Error())
}
