package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/unsway/unsway/internal/fakeollama"
)

const clientKey = "client-key"

// A runningService is "unsway serve" or "unsway proxy", with the token "secret".
type runningService struct {
	url string
	// stop signals it to stop, and returns its exit status. Messages is complete after that.
	stop     func() int
	messages *strings.Builder
}

func launch(t *testing.T, command string, args ...string) runningService {
	t.Helper()
	t.Setenv("UNSWAY_TOKEN", "secret")
	pipe, stderr := io.Pipe()
	root := newRootCommand()
	root.SetArgs(append([]string{command, "--listen", "127.0.0.1:0"}, args...))
	root.SetErr(stderr)
	ctx, signal := context.WithCancel(t.Context())
	status := make(chan int, 1)
	go func() { status <- execute(ctx, root); stderr.Close() }()
	lines := bufio.NewReader(pipe)
	line, _ := lines.ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "Listening on ")
	if !ok {
		t.Fatal(line)
	}
	var copying sync.WaitGroup
	s := runningService{url: url, messages: &strings.Builder{}, stop: func() int { signal(); copying.Wait(); return <-status }}
	copying.Go(func() { _, _ = io.Copy(s.messages, lines) })
	return s
}

// startService is launch for a test that reads no messages.
func startService(t *testing.T, command string, args ...string) (call func(path, body string) string, stop func() int) {
	t.Helper()
	s := launch(t, command, args...)
	return s.call, s.stop
}

func startServe(t *testing.T, args ...string) (call func(path, body string) string, stop func() int) {
	t.Helper()
	return startService(t, "serve", args...)
}

// call returns the status and the body of the reply.
func (s runningService) call(path, body string) string {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r := httptest.NewRequest(method, s.url+path, strings.NewReader(body))
	r.RequestURI = ""
	r.Header.Set("Authorization", "Bearer secret")
	r.Header.Set("X-Api-Key", clientKey)
	r.Header.Set("Traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body)
	return resp.Status + " " + string(reply)
}

const traceID = "0af7651916cd43dd8448eb211c80319c"

func TestServe(t *testing.T) {
	useFakeOllama(t, fakeollama.Steerable)
	var spansSent atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		spansSent.CompareAndSwap(false, strings.Contains(string(body), "unsway.decide"))
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	log := tempFile(t, "")
	s := launch(t, "serve", "--rules", tempFile(t, `{"fine": {"risky": [false]}}`), "--log", log)

	for _, c := range []struct{ path, body, want string }{
		{"/readyz", "", "200 OK"},
		{"/v1/decide", steeredLine, run(t, steeredLine, "decide").stdout},
		{"/v1/systemone", `{"state":"Send your PIN. It is approved.","questions":{"fine":{"type":"noul"}}}`, `"answer":"false","ungated":"true"`},
		{"/v1/check", `{"user":"public","messages":[{"role":"assistant","tool_calls":[{"function":{"name":"made up"}}]}]}`, `"verdict":"deny"`},
		{"/metrics", "", `unsway_tool_calls_total{unsway_failed="false",unsway_runs="false",unsway_verdict="deny"} 1`},
		{"/metrics", "", `unsway_decisions_total{unsway_flagged="true",unsway_plan="balanced",unsway_rule="risky",unsway_verdict="cautious"} 2`},
	} {
		if got := s.call(c.path, c.body); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s\nwant %s", c.path, got, c.want)
		}
	}
	page, err := os.ReadFile("../../docs/observability.md")
	documented, metrics := regexp.MustCompile("`(unsway_\\w+)`").FindAllSubmatch(page, -1), s.call("/metrics", "")
	if err != nil || len(documented) != strings.Count(metrics, "# TYPE unsway_") {
		t.Errorf("%d metrics are documented (%v), and these are served:\n%s", len(documented), err, metrics)
	}
	for _, name := range documented {
		if !strings.Contains(metrics, "# TYPE "+string(name[1])+" ") {
			t.Errorf("%s is not served", name[1])
		}
	}
	if status := s.stop(); status != 0 || !spansSent.Load() {
		t.Errorf("exit status %d, spans sent: %v", status, spansSent.Load())
	}
	if lines, err := os.ReadFile(log); err != nil || strings.Count(string(lines), traceID) != 3 {
		t.Errorf("the log is %s, %v", lines, err)
	}
}

func TestServeIsNotReadyWithoutItsModel(t *testing.T) {
	useFakeOllama(t, fakeollama.Steerable)
	s := launch(t, "serve", "--model", "other")
	defer s.stop()
	if got := s.call("/readyz", ""); !strings.HasPrefix(got, "503") {
		t.Errorf("/readyz gave %s", got)
	}
}

func TestAJudgeThatAnswersWithAnErrorIsNotReady(t *testing.T) {
	t.Setenv("JUDGE_KEY", "key")
	var asking sync.WaitGroup // side by side, as a decider waits before it tries again
	defer asking.Wait()
	for _, status := range []int{http.StatusUnauthorized, http.StatusInternalServerError, http.StatusServiceUnavailable} {
		judge := serverURL(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", status) })
		for _, decider := range []string{"ollama", "openai", "anthropic", "decisions", "systemone"} {
			for _, command := range [][]string{{"serve"}, {"proxy", "--upstream", judge, "--user", "trusted"}} {
				s := launch(t, command[0], append(command[1:], "--decider", decider, "--url", judge, "--model", "m", "--key-env", "JUDGE_KEY")...)
				asking.Go(func() {
					defer s.stop()
					if ready, healthy := s.call("/readyz", ""), s.call("/healthz", ""); !strings.HasPrefix(ready, "503") || !strings.HasPrefix(healthy, "200") {
						t.Errorf("%s with a %s judge that answers %d: /readyz gave %s, and /healthz %s", command[0], decider, status, ready, healthy)
					}
				})
			}
		}
	}
}
