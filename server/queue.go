package server

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/propagation"
)

// A queue bounds the requests that a server holds, and those that it works on.
type queue struct {
	held, active chan struct{}
	// pace is a moving mean of the time that a request is worked on, in nanoseconds.
	pace atomic.Int64
}

func newQueue(active, waiting int) *queue {
	return &queue{held: make(chan struct{}, active+waiting), active: make(chan struct{}, active)}
}

// retryAfter estimates the seconds until a place is free. Clients ignore more than a minute.
func (q *queue) retryAfter() string {
	seconds := time.Duration(q.pace.Load()).Seconds() / float64(cap(q.active))
	return strconv.Itoa(min(max(int(math.Ceil(seconds)), 1), 60))
}

// run does the work when its turn comes.
func (q *queue) run(ctx context.Context, do work) (any, error) {
	select {
	case q.active <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func(start time.Time) {
		q.pace.Add((int64(time.Since(start)) - q.pace.Load()) / 8)
		<-q.active
	}(time.Now())
	return do(ctx)
}

// work spends the model's time on a request, and returns the reply.
type work func(ctx context.Context) (reply any, err error)

// queued serves a route that asks the model. Plan reads a request's body, so that a bad
// one is refused without waiting; the id that it returns goes into any error.
func (s *Server) queued(plan func(body []byte) (id json.RawMessage, do work, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// A place is taken before the body is read, which bounds the memory for bodies too.
		select {
		case s.queue.held <- struct{}{}:
			defer func() { <-s.queue.held }()
		default:
			w.Header().Set("Retry-After", s.queue.retryAfter())
			writeError(w, nil, refusal{http.StatusTooManyRequests, "queue_full", "the queue is full; try again later"})
			return
		}
		body, err := readBody(w, r, s.opts.MaxBody)
		if err != nil {
			writeError(w, nil, err)
			return
		}
		id, do, err := plan(body)
		if err != nil {
			writeError(w, id, err)
			return
		}
		// The request's context ends when the client leaves, and the model calls with it.
		ctx, cancel := context.WithTimeout(r.Context(), s.opts.Timeout)
		defer cancel()
		reply, err := s.queue.run(propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header)), do)
		if err != nil {
			writeError(w, id, s.explain(err))
			return
		}
		writeJSON(w, http.StatusOK, reply)
	}
}
