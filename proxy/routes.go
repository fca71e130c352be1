package proxy

import (
	"net/http"
	"path"
	"strings"

	"github.com/unsway/unsway/internal/service"
)

// An api is one form of chat requests and replies.
type api interface {
	// filterReply returns a whole reply without the calls that may not run.
	filterReply(x *exchange, reply string) (string, error)
	newFilter(x *exchange, out *stream) filter
	errorJSON(status int, code, message string) string
}

var chatRoutes = map[string]api{
	"/v1/chat/completions": openAI{},
	"/chat/completions":    openAI{},
	"/api/chat":            ollama{},
	"/v1/messages":         anthropic{},
}

// harmlessRoutes cannot carry a call, and change nothing on the model server. All others are refused.
var harmlessRoutes = map[string][]string{
	http.MethodGet: {"/{$}", "/v1/models", "/v1/models/{name...}", "/models", "/models/{name...}", "/api/tags", "/api/ps", "/api/version"},
	http.MethodPost: {
		"/v1/embeddings", "/embeddings", "/api/embed", "/api/embeddings", "/api/show", "/v1/rerank", "/v1/moderations",
		"/v1/messages/count_tokens", "/v1/audio/speech", "/v1/audio/transcriptions", "/v1/audio/translations", "/v1/images/generations",
	},
}

var errNoRoute = service.Refuse(http.StatusForbidden, "unguarded_route", "the proxy refuses this route, as it cannot judge the tool calls "+
	"that might come back; use /v1/chat/completions (not /v1/responses), /v1/messages or /api/chat")

func (p *Proxy) addRoutes() {
	route := func(method, pattern string, h http.HandlerFunc) {
		p.service.Route(method, pattern, p.service.Guarded(p.service.Held(h)))
	}
	for pattern, api := range chatRoutes {
		route(http.MethodPost, pattern, func(w http.ResponseWriter, r *http.Request) { p.serveChat(w, r, api) })
	}
	for method, patterns := range harmlessRoutes {
		for _, pattern := range patterns {
			route(method, pattern, p.serveHarmless)
		}
	}
}

func (p *Proxy) serveHarmless(w http.ResponseWriter, r *http.Request) {
	// A model's name may have slashes, but nothing that a server could resolve to another route.
	if path.Clean(r.URL.Path) != r.URL.Path || strings.ContainsAny(r.URL.Path, `%;\`) {
		writeError(w, r, errNoRoute)
		return
	}
	if r.ContentLength > p.opts.MaxBody {
		writeError(w, r, p.service.TooLarge())
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, p.opts.MaxBody)
	r, cancel := p.withReplyTimeout(r)
	defer cancel()
	p.forward(w, r, func(*http.Response) error { return nil })
}
