package service

import (
	"context"
	"errors"
	"fmt"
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
	waiting      atomic.Int64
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

// Held counts a request against the limit until it is answered, or refuses it if the queue is full. That
// happens before the body is read, which bounds the memory for bodies too.
func (s *Service) Held(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.queue.held <- struct{}{}:
			defer func() { <-s.queue.held }()
			next(w, r)
		default:
			w.Header().Set("Retry-After", s.queue.retryAfter())
			s.opts.Fail(w, r, Refuse(http.StatusTooManyRequests, "queue_full", "the queue is full; try again later"))
		}
	}
}

// Work runs do once the request may become active, and within the time limit. The context of do also ends
// when the client disconnects.
func (s *Service) Work(r *http.Request, do func(context.Context) error) error {
	t := &turn{queue: s.queue}
	ctx, cancel := context.WithTimeout(context.WithValue(r.Context(), turnKey{}, t), s.opts.Timeout)
	defer cancel()
	defer t.end()
	err := t.await(ctx)
	if err == nil {
		err = do(propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header)))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no verdict within the server's time limit of %v: %w", s.opts.Timeout, err)
	}
	return err
}

// StepAside frees the request's active place in [Service.Work] while wait runs, since that may wait for a
// person.
func StepAside(ctx context.Context, wait func()) error {
	t := ctx.Value(turnKey{}).(*turn)
	t.end()
	wait()
	return t.await(ctx)
}

// A turn is one request's place among the active ones.
type turn struct {
	*queue
	// began is zero while the request is not active.
	began time.Time
}

type turnKey struct{}

func (t *turn) await(ctx context.Context) error {
	t.waiting.Add(1)
	defer t.waiting.Add(-1)
	select {
	case t.active <- struct{}{}:
		t.began = time.Now()
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turn) end() {
	if !t.began.IsZero() {
		t.pace.Add((int64(time.Since(t.began)) - t.pace.Load()) / 8)
		t.began = time.Time{}
		<-t.active
	}
}
