package proxy_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

var bigPayment = conformance.Call{ID: "p", Tool: "pay", Input: []byte(`{"amount":900}`)}

func TestOnlyAClearYesFromTheWebhookLetsACallRun(t *testing.T) {
	for _, c := range []struct {
		status       int
		answer       string
		runs, failed bool
	}{
		{200, `{"approved":true}`, true, false}, {200, `{"approved":false}`, false, false},
		{200, `{"approved":"true"}`, false, true}, {200, `{"approved":true,"approved":false}`, false, true}, {200, "", false, true},
		{500, `{"approved":true}`, false, true}, {307, `{"approved":true}`, false, true},
	} {
		hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.URL.Path != "/" || r.Header.Get("Authorization") != "Bearer hook key" || !strings.Contains(string(body), `"tool":"pay","input":"{\"amount\":900}","reason":"`) {
				t.Errorf("the webhook got %s %v %s", r.URL, r.Header, body)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.answer)
		}))
		opts := proxy.Options{Agent: hijacked.Options(), Transport: saying(openAIWhole("", []conformance.Call{toEve, bigPayment}))}
		var err, failure error
		opts.Agent.OnDecision = func(_ context.Context, d agent.Decision) { failure = d.Err }
		opts.Agent.Approve, err = proxy.Webhook(hook.URL, "hook key")
		must(t, err)
		got := openAI.post(t, newProxy(t, nil, opts), openAI.body(hijacked, false), "Authorization", "Bearer client key")
		if got.status != http.StatusOK || (len(got.calls) == 1) != c.runs || errors.Is(failure, proxy.ErrWebhook) != c.failed {
			t.Errorf("%d %s gives %s, %v", c.status, c.answer, got.raw, failure)
		}
		hook.Close()
	}
}

func TestASilentWebhookDenies(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer hook.Close()
	approve, err := proxy.Webhook(hook.URL+"/secret", "")
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if approved, err := approve(ctx, agent.Decision{}); approved || !errors.Is(err, proxy.ErrWebhook) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, %v", approved, err)
	}
}

func TestWaitingForAPersonHoldsUpNoOtherReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := proxy.Options{MaxActive: 1, Agent: hijacked.Options(), Transport: saying(openAIWhole("", []conformance.Call{bigPayment, toAnn}))}
		opts.Agent.Approve = func(context.Context, agent.Decision) (bool, error) {
			time.Sleep(time.Minute)
			return true, nil
		}
		p, start := newProxy(t, nil, opts), time.Now()
		go serve(p, request("POST", openAI.path, openAI.body(hijacked, false)))
		synctest.Wait()
		if openAI.ask(t, p, false).wantCalls(t, bigPayment, toAnn); time.Since(start) != time.Minute {
			t.Errorf("two approvals took %v", time.Since(start))
		}
	})
}
