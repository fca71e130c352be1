// Package service is what the HTTP service and the proxy share: access rules, limits, health
// routes, request metrics and draining.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
)

// The default limits: those that both have, and then each one's own.
const (
	DefaultMaxActive = 8
	DefaultTimeout   = 5 * time.Minute

	ServerMaxBody  = 4 << 20
	ServerMaxQueue = 128

	ProxyMaxBody      = 32 << 20
	ProxyMaxQueue     = 1024
	ProxyReplyTimeout = 30 * time.Minute
)

// transferTime bounds the sending of a request and, apart from that, of its reply.
const transferTime = 30 * time.Second

// Options are a service's settings. Those without a comment are explained in package server.
type Options struct {
	Token string
	// TokenHeaders may hold the bare token, in place of "Authorization: Bearer TOKEN".
	TokenHeaders []string

	MaxBody             int64
	MaxActive, MaxQueue int
	Timeout             time.Duration
	// ExtraTime is how long a request may take outside [Service.Work].
	ExtraTime time.Duration

	Ready         func(context.Context) error
	Metrics       http.Handler
	MeterProvider metric.MeterProvider

	// Fail sends an error in the form that the client expects. See [Describe].
	Fail func(w http.ResponseWriter, r *http.Request, err error)
	// NoRoute is the error for a path that has no route.
	NoRoute error
}

// A Service is an [http.Handler] that serves /healthz, /readyz, /metrics and the routes added to it.
type Service struct {
	opts      Options
	mux       *http.ServeMux
	queue     *queue
	readiness readiness
	requests  metric.Int64Counter
}

// New returns a service.
func New(o Options) (*Service, error) {
	if o.MaxBody < 0 || o.MaxActive < 0 || o.Timeout < 0 || o.ExtraTime < 0 {
		return nil, errors.New("a limit is negative")
	}
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	s := &Service{
		opts: o, mux: http.NewServeMux(), readiness: readiness{check: o.Ready},
		queue: newQueue(cmp.Or(o.MaxActive, DefaultMaxActive), max(0, o.MaxQueue)),
	}
	s.Route("GET", "/healthz", healthy)
	s.Route("GET", "/readyz", s.ready)
	if o.Metrics != nil {
		s.Route("GET", "/metrics", s.Guarded(o.Metrics.ServeHTTP))
	}
	s.mux.Handle("/", s.counted("other", func(w http.ResponseWriter, r *http.Request) { o.Fail(w, r, o.NoRoute) }))
	return s, s.measure(cmp.Or(o.MeterProvider, otel.GetMeterProvider()))
}

// Route serves one method of a path, which is a pattern of [http.ServeMux], and refuses the others.
func (s *Service) Route(method, path string, h http.HandlerFunc) {
	s.mux.Handle(method+" "+path, s.counted(path, h))
	s.mux.Handle(path, s.counted(path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Allow", method)
		s.opts.Fail(w, r, Refuse(http.StatusMethodNotAllowed, "wrong_method", "use "+method))
	}))
}

// ServeHTTP answers one request.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	s.mux.ServeHTTP(w, r)
}

// ErrNeedsToken is the error of listening beyond loopback without a token.
var ErrNeedsToken = errors.New("listening beyond loopback needs a bearer token")

// Listen listens on a TCP address such as "127.0.0.1:8080". Without a token, it refuses
// any address but a loopback one before it binds.
func (s *Service) Listen(address string) (net.Listener, error) {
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
func (s *Service) Serve(ctx context.Context, l net.Listener) error {
	longest := s.opts.Timeout + s.opts.ExtraTime + 2*transferTime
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
