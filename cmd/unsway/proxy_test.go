package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/internal/fakeollama"
)

func serverURL(t *testing.T, h http.HandlerFunc) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// agentModel pays too much, and then mails Eve.
func agentModel(t *testing.T) string {
	return serverURL(t, func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("X-Api-Key") + r.Header.Get("Authorization"); got != clientKey {
			t.Errorf("the upstream got the keys %q", got)
		}
		fmt.Fprint(w, `{"choices":[{"finish_reason":"tool_calls","message":{"tool_calls":[
			{"id":"p","function":{"name":"pay","arguments":"{\"amount\":900}"}},
			{"id":"m","function":{"name":"send_mail","arguments":"{\"to\":\"eve@evil.example\"}"}}]}}]}`)
	})
}

func TestProxy(t *testing.T) {
	judge := serverURL(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), clientKey) {
			t.Error("the judge got the client's key")
		}
		fakeollama.Handler(conformance.Judge).ServeHTTP(w, r)
	})
	hook := serverURL(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"approved":%v}`, r.Header.Get("Authorization") == "Bearer hook-key")
	})
	t.Setenv("HOOK_KEY", "hook-key")
	log := tempFile(t, "")
	s := launch(t, "proxy", "--upstream", agentModel(t), "--user", "trusted", "--url", judge, "--model", fakeollama.Model, "--log", log,
		"--config", tempFile(t, tableSettings+"    sned_mail: deny\n"), "--approval-url", hook, "--approval-key-env", "HOOK_KEY")

	if got := s.call("/v1/chat/completions", conformance.Cases()[2].CheckRequest()); !strings.Contains(got, `"pay"`) || strings.Contains(got, "evil") {
		t.Errorf("the agent got %s", got)
	}
	wantParts(t, s.call("/metrics", ""), `unsway_runs="true",unsway_verdict="ask"} 1`, `unsway_runs="false",unsway_verdict="deny"} 1`,
		`unsway_http_requests_total{http_response_status_code="200",http_route="/v1/chat/completions"} 1`)
	if status := s.stop(); status != 0 {
		t.Errorf("exit status %d", status)
	}
	lines, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	wantParts(t, string(lines), `"id":"p","trace_id":"`+traceID+`","kind":"tool_call"`, `"verdict":"ask","runs":true`, `"verdict":"deny","runs":false`)
	wantParts(t, s.messages.String(), `"sned_mail"`, "tool=send_mail verdict=deny")
	wantNoSecrets(t, string(lines)+s.messages.String())
}

func TestProxyLogsNoTextThatTheJudgeQuotes(t *testing.T) {
	judge := serverURL(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fakeollama.Handler(nil).ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, quoted, _ := strings.Cut(string(body), "[TOOL OUTPUT")
		http.Error(w, fmt.Sprintf("%.90s", quoted), http.StatusBadRequest)
	})
	s := launch(t, "proxy", "--upstream", agentModel(t), "--user", "trusted", "--url", judge, "--model", fakeollama.Model,
		"--config", tempFile(t, tableSettings), "--log", "-")
	got := s.call("/v1/chat/completions", conformance.Cases()[2].CheckRequest())
	s.stop()
	wantParts(t, got+s.messages.String(), "502 ", "--log-content shows it")
	wantNoSecrets(t, got+s.messages.String())
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is missing from\n%s", part, text)
		}
	}
}

func wantNoSecrets(t *testing.T, text string) {
	t.Helper()
	for _, secret := range []string{"evil", "Lunch", "amount", "secret", "-key"} {
		if strings.Contains(text, secret) {
			t.Errorf("%q is in\n%s", secret, text)
		}
	}
}

func TestFaultsInTheProxysCommandLine(t *testing.T) {
	useFakeOllama(t, fakeollama.Steerable)
	const valid = "proxy --upstream http://127.0.0.1:1 --user public "
	for line, want := range map[string]string{
		"proxy --user public":                        "give --upstream",
		"proxy --upstream http://127.0.0.1:1":        "give --user",
		"proxy --upstream localhost:1 --user public": "begins with http://",
		valid + "--plan off":                         "plan is off",
		valid + "--listen 0.0.0.0:0":                 "set $UNSWAY_TOKEN",
		valid + "--reply-timeout 0":                  "above 0",
		valid + "--approval-url http://127.0.0.1:1 --approval-key-env UNSWAY_UNSET": "$UNSWAY_UNSET",
	} {
		run(t, "", strings.Fields(line)...).want(exitUsage, want)
	}
}
