// Package server puts a gate behind HTTP, for programs in any language.
//
// POST /v1/decide takes and returns the case and result of "unsway decide", and
// POST /v1/systemone stands in for a Jev-like decision model. GET /openapi.yaml describes
// every route. A server holds no state between requests.
package server

import (
	"cmp"
	"context"
	_ "embed" // for the OpenAPI description
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/unsway/unsway/gate"
)

// The default limits.
const (
	DefaultMaxBody   = 4 << 20
	DefaultMaxActive = 8
	DefaultMaxQueue  = 128
	DefaultTimeout   = 5 * time.Minute
)

// transferTime bounds the sending of a request and, apart from that, of its reply.
const transferTime = 30 * time.Second

//go:embed openapi.yaml
var openAPI []byte

// Options are a server's settings. The zero value is the default.
type Options struct {
	// Token is the bearer token that clients must send. Without one, only programs on this
	// machine are served.
	Token string
	// Model is the name that replies give for the model. The default is "unsway".
	Model string

	// TrustedKeys are the top-level keys of a /v1/systemone state that the calling code
	// writes. The rest of a state is untrusted.
	TrustedKeys []string
	// Rules says, by name, how the questions of /v1/systemone are guarded. A request may
	// add rules for other questions, and cannot change these.
	Rules map[string]Rule

	// MaxBody is the largest request in bytes, after decompression.
	MaxBody int64
	// MaxActive is how many requests are decided at a time, and MaxQueue how many more may
	// wait; negative means none. Further requests get 429.
	MaxActive, MaxQueue int
	// Timeout bounds a request's waiting and deciding together.
	Timeout time.Duration

	// Ready, if set, reports whether the model can be asked. GET /readyz calls it at most once a second.
	Ready func(context.Context) error
	// Metrics, if set, serves GET /metrics.
	Metrics http.Handler
	// MeterProvider gets the counts of requests. The default is OpenTelemetry's global provider.
	MeterProvider metric.MeterProvider
}

// A Server is an [http.Handler] in front of one gate.
type Server struct {
	gate      *gate.Gate
	opts      Options
	mux       *http.ServeMux
	queue     *queue
	readiness readiness
	requests  metric.Int64Counter
}

// New returns a server for g. Nil options mean the defaults.
func New(g *gate.Gate, opts *Options) (*Server, error) {
	o := *cmp.Or(opts, &Options{})
	switch {
	case g == nil:
		return nil, errors.New("server: the gate is nil")
	case o.MaxBody < 0 || o.MaxActive < 0 || o.Timeout < 0:
		return nil, errors.New("server: a limit is negative")
	}
	o.Model = cmp.Or(o.Model, "unsway")
	o.MaxBody, o.Timeout = cmp.Or(o.MaxBody, DefaultMaxBody), cmp.Or(o.Timeout, DefaultTimeout)
	o.TrustedKeys, o.Rules = slices.Clone(o.TrustedKeys), maps.Clone(o.Rules)
	s := &Server{
		gate: g, opts: o, mux: http.NewServeMux(), readiness: readiness{check: o.Ready},
		queue: newQueue(cmp.Or(o.MaxActive, DefaultMaxActive), max(0, cmp.Or(o.MaxQueue, DefaultMaxQueue))),
	}
	if err := cmp.Or(s.checkHeaders(), checkRules(o.Rules), s.measure(cmp.Or(o.MeterProvider, otel.GetMeterProvider()))); err != nil {
		return nil, fmt.Errorf("server: %w", err)
	}

	s.route("POST", "/v1/decide", s.guarded(s.queued(s.decide)))
	s.route("POST", "/v1/systemone", s.guarded(s.queued(s.systemOne)))
	s.routeJudge()
	s.route("GET", "/v1/models", s.guarded(s.models))
	s.route("GET", "/healthz", healthy)
	s.route("GET", "/readyz", s.readiness.serve)
	s.route("GET", "/openapi.yaml", s.guarded(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI)
	}))
	if o.Metrics != nil {
		s.route("GET", "/metrics", s.guarded(o.Metrics.ServeHTTP))
	}
	s.mux.Handle("/", s.counted("other", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, nil, refusal{http.StatusNotFound, "not_found", "no such route; GET /openapi.yaml lists them"})
	}))
	return s, nil
}

func (s *Server) route(method, path string, h http.HandlerFunc) {
	s.mux.Handle(method+" "+path, s.counted(path, h))
	s.mux.Handle(path, s.counted(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", method)
		writeError(w, nil, refusal{http.StatusMethodNotAllowed, "wrong_method", "use " + method})
	}))
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	s.mux.ServeHTTP(w, r)
}

// ErrNeedsToken is the error of listening beyond loopback without [Options.Token].
var ErrNeedsToken = errors.New("listening beyond loopback needs a bearer token")

// Listen listens on a TCP address such as "127.0.0.1:8080". Without a token, it refuses
// any address but a loopback one before it binds.
func (s *Server) Listen(address string) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if s.opts.Token == "" && !addr.IP.IsLoopback() {
		return nil, fmt.Errorf("%s: %w", address, ErrNeedsToken)
	}
	return net.Listen("tcp", addr.String())
}

// Serve answers requests on l until ctx ends. Then it drains: it closes l, finishes the
// requests that it has accepted, each within its time limit, and returns nil.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	longest := s.opts.Timeout + 2*transferTime
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       transferTime,
		WriteTimeout:      longest,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), longest)
	defer cancel()
	return server.Shutdown(draining)
}
