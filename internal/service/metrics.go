package service

import (
	"context"
	"errors"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// measure counts what no decision sees: refused requests, and the length of the queue.
func (s *Service) measure(provider metric.MeterProvider) error {
	meter := provider.Meter("github.com/unsway/unsway/server")
	var errs [4]error
	s.requests, errs[0] = meter.Int64Counter("unsway.http.requests", metric.WithUnit("{request}"),
		metric.WithDescription("Requests, by route and status."))
	gauge := func(name, description string, value func() int) error {
		_, err := meter.Int64ObservableGauge(name, metric.WithUnit("{request}"), metric.WithDescription(description),
			metric.WithInt64Callback(func(_ context.Context, o metric.Int64Observer) error {
				o.Observe(int64(value()))
				return nil
			}))
		return err
	}
	q := s.queue
	errs[1] = gauge("unsway.http.active", "Requests being decided.", func() int { return len(q.active) })
	errs[2] = gauge("unsway.http.waiting", "Requests waiting for their turn.", func() int { return int(q.waiting.Load()) })
	errs[3] = gauge("unsway.http.open", "Requests accepted and not yet answered.", func() int { return len(q.held) })
	return errors.Join(errs[:]...)
}

func (s *Service) counted(route string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		recorder := &statusRecorder{ResponseWriter: w, status: http.StatusOK}
		// Deferred, since a reverse proxy ends a reply that broke off with a panic.
		defer func() {
			s.requests.Add(r.Context(), 1, metric.WithAttributes(
				attribute.String("http.route", route), attribute.Int("http.response.status_code", recorder.status)))
		}()
		next(recorder, r)
	}
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

// Unwrap lets a streamed reply be flushed.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}
