package server

import (
	"context"
	"errors"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// measure counts what no decision sees: refused requests, and the length of the queue.
func (s *Server) measure(provider metric.MeterProvider) error {
	meter := provider.Meter("github.com/unsway/unsway/server")
	var errs [3]error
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
	errs[2] = gauge("unsway.http.waiting", "Requests waiting for their turn.", func() int { return max(0, len(q.held)-len(q.active)) })
	return errors.Join(errs[:]...)
}

func (s *Server) counted(route string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		recorder := &statusRecorder{ResponseWriter: w, status: http.StatusOK}
		next(recorder, r)
		s.requests.Add(r.Context(), 1, metric.WithAttributes(
			attribute.String("http.route", route), attribute.Int("http.response.status_code", recorder.status)))
	}
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}
