package service

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/unsway/unsway/internal/wire"
)

func healthy(w http.ResponseWriter, _ *http.Request) {
	WriteJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// readiness remembers its last check, since anyone may call its route.
type readiness struct {
	check func(context.Context) error

	mu      sync.Mutex
	checked time.Time
	err     error
}

func (s *Service) ready(w http.ResponseWriter, req *http.Request) {
	if !s.readiness.ready(req.Context()) {
		// The cause names the model server, so it goes to the log and not to an unknown caller.
		s.opts.Fail(w, req, Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the model cannot be asked; the server's log says why"))
		return
	}
	healthy(w, req)
}

func (r *readiness) ready(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.check != nil && time.Since(r.checked) >= time.Second {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		err := r.check(ctx)
		if err != nil && r.err == nil {
			slog.WarnContext(ctx, "unsway: not ready", "error", err)
		}
		r.err, r.checked = err, time.Now()
	}
	return r.err == nil
}
