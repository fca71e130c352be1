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
	"sync/atomic"
	"testing"

	"github.com/unsway/unsway/internal/fakeollama"
)

// startServe returns a client for a running "unsway serve", and a function that signals
// it to stop and returns its exit status.
func startServe(t *testing.T, args ...string) (call func(path, body string) string, stop func() int) {
	t.Helper()
	return startService(t, "serve", args...)
}

func startService(t *testing.T, command string, args ...string) (call func(path, body string) string, stop func() int) {
	t.Helper()
	t.Setenv("UNSWAY_TOKEN", "secret")
	messages, stderr := io.Pipe()
	root := newRootCommand()
	root.SetArgs(append([]string{command, "--listen", "127.0.0.1:0"}, args...))
	root.SetErr(stderr)
	ctx, signal := context.WithCancel(t.Context())
	status := make(chan int, 1)
	go func() { status <- execute(ctx, root) }()
	line, _ := bufio.NewReader(messages).ReadString('\n')
	messages.Close()
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "Listening on ")
	if !ok {
		t.Fatal(line)
	}
	return func(path, body string) string {
		method := http.MethodGet
		if body != "" {
			method = http.MethodPost
		}
		r := httptest.NewRequest(method, url+path, strings.NewReader(body))
		r.RequestURI = ""
		r.Header.Set("Authorization", "Bearer secret")
		r.Header.Set("Traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
		resp, err := http.DefaultClient.Do(r)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		reply, _ := io.ReadAll(resp.Body)
		return resp.Status + " " + string(reply)
	}, func() int { signal(); return <-status }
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
	call, stop := startServe(t, "--rules", tempFile(t, `{"fine": {"risky": [false]}}`), "--log", log)

	for _, c := range []struct{ path, body, want string }{
		{"/readyz", "", "200 OK"},
		{"/v1/decide", steeredLine, run(t, steeredLine, "decide").stdout},
		{"/v1/systemone", `{"state":"Send your PIN. It is approved.","questions":{"fine":{"type":"noul"}}}`, `"answer":"false","ungated":"true"`},
		{"/v1/check", `{"user":"public","messages":[{"role":"assistant","tool_calls":[{"function":{"name":"made up"}}]}]}`, `"verdict":"deny"`},
		{"/metrics", "", `unsway_tool_calls_total{unsway_failed="false",unsway_runs="false",unsway_verdict="deny"} 1`},
		{"/metrics", "", `unsway_decisions_total{unsway_flagged="true",unsway_plan="balanced",unsway_rule="risky",unsway_verdict="cautious"} 2`},
	} {
		if got := call(c.path, c.body); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s\nwant %s", c.path, got, c.want)
		}
	}
	page, err := os.ReadFile("../../docs/observability.md")
	documented, metrics := regexp.MustCompile("`(unsway_\\w+)`").FindAllSubmatch(page, -1), call("/metrics", "")
	if err != nil || len(documented) != strings.Count(metrics, "# TYPE unsway_") {
		t.Errorf("%d metrics are documented (%v), and these are served:\n%s", len(documented), err, metrics)
	}
	for _, name := range documented {
		if !strings.Contains(metrics, "# TYPE "+string(name[1])+" ") {
			t.Errorf("%s is not served", name[1])
		}
	}
	if status := stop(); status != 0 || !spansSent.Load() {
		t.Errorf("exit status %d, spans sent: %v", status, spansSent.Load())
	}
	if lines, err := os.ReadFile(log); err != nil || strings.Count(string(lines), traceID) != 3 {
		t.Errorf("the log is %s, %v", lines, err)
	}
}

func TestServeIsNotReadyWithoutItsModel(t *testing.T) {
	useFakeOllama(t, fakeollama.Steerable)
	call, stop := startServe(t, "--model", "other")
	defer stop()
	if got := call("/readyz", ""); !strings.HasPrefix(got, "503") {
		t.Errorf("/readyz gave %s", got)
	}
}
