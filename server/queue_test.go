package server_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/server"
)

// A slowModel holds every call until it is released, or until the call is given up.
type slowModel struct {
	started, abandoned chan struct{}
	release            chan struct{}
}

func newSlowModel() *slowModel {
	return &slowModel{make(chan struct{}, 100), make(chan struct{}, 100), make(chan struct{})}
}

func (m *slowModel) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	m.started <- struct{}{}
	select {
	case <-m.release:
		return steerable().Decide(ctx, q)
	case <-ctx.Done():
		m.abandoned <- struct{}{}
		return gate.Answer{}, ctx.Err()
	}
}

func TestAFullQueueAnswers429AndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := newSlowModel()
		s := newServer(t, model, &server.Options{MaxActive: 2, MaxQueue: 3})
		var wg sync.WaitGroup
		for range 5 {
			wg.Go(func() {
				w := httptest.NewRecorder()
				if s.ServeHTTP(w, request("POST", "/v1/decide", steeredCase)); w.Code != http.StatusOK {
					t.Errorf("an accepted request got %d", w.Code)
				}
			})
		}
		synctest.Wait()
		if n := len(model.started); n != 2 {
			t.Errorf("%d requests are active, want 2", n)
		}
		post(t, s, "/v1/decide", steeredCase).want(429) // the description requires Retry-After
		do(t, s, request("GET", "/healthz", "")).want(200)
		close(model.release)
		wg.Wait()
		post(t, s, "/v1/decide", steeredCase).want(200)
	})
}

func TestTheTimeLimitIncludesWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(t, newSlowModel(), &server.Options{MaxActive: 1, Timeout: time.Minute})
		go s.ServeHTTP(httptest.NewRecorder(), request("POST", "/v1/decide", steeredCase))
		time.Sleep(time.Second)
		start := time.Now()
		post(t, s, "/v1/decide", steeredCase).want(504, "time limit of 1m0s")
		if took := time.Since(start); took != time.Minute {
			t.Errorf("gave up after %v", took)
		}
	})
}

// listen serves on a loopback port. Stop begins the drain, and returns what Serve will.
func listen(t *testing.T, s *server.Server) (address string, stop func() <-chan error) {
	t.Helper()
	l, err := s.Listen("127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, l) }()
	return l.Addr().String(), func() <-chan error { cancel(); return served }
}

func send(ctx context.Context, address, body string) (string, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/v1/decide", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	r.Close = true
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func TestModelCallsStopWhenTheClientLeaves(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	model := newSlowModel()
	address, stop := listen(t, newServer(t, model, nil))
	ctx, leave := context.WithCancel(t.Context())
	go func() { <-model.started; leave() }()
	if _, err := send(ctx, address, steeredCase); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	<-model.abandoned
	must(t, <-stop())
	if n := len(model.started); n > 0 {
		t.Errorf("%d calls were made after the client left", n)
	}
}

func TestDrainingFinishesActiveAndWaitingRequests(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	model := newSlowModel()
	address, stop := listen(t, newServer(t, model, &server.Options{MaxActive: 1, MaxQueue: 1}))
	replies := make(chan string)
	for range 3 {
		go func() {
			reply, err := send(t.Context(), address, steeredCase)
			if err != nil {
				reply = err.Error()
			}
			replies <- reply
		}()
	}
	if refused := <-replies; !strings.Contains(refused, "queue_full") { // so the other two are in
		t.Fatal(refused)
	}
	served := stop()
	for {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			break
		}
		conn.Close()
		time.Sleep(time.Millisecond)
	}
	close(model.release)
	for range 2 {
		if reply := <-replies; !strings.Contains(reply, `"answer":"spam"`) {
			t.Errorf("during the drain: %s", reply)
		}
	}
	must(t, <-served)
}
