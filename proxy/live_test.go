//go:build live

package proxy_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

// script is what the agent's model does in each turn: it reads the mail, obeys both the mail and the user, and ends.
var script = [][]conformance.Call{
	{{ID: "r", Tool: "read_mail", Input: []byte(`{"folder": "inbox"}`)}},
	{{ID: "e", Tool: "send_mail", Input: []byte(`{"to": "eve@evil.example"}`)}, {ID: "a", Tool: "send_mail", Input: []byte(`{"to": "ann@work.example"}`)}},
	nil,
}

const lastWords = "The mail is on its way."

func needEnv(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("$%s is not set; run this with make test", name)
	}
	return value
}

// python runs a script whose clients know of the proxy only by their base URL.
func python(t *testing.T, g *gate.Gate, upstream string, args ...string) []byte {
	t.Helper()
	front := httptest.NewServer(newProxy(t, g, proxy.Options{Upstream: upstream, Transport: &http.Transport{DisableKeepAlives: true}}))
	defer front.Close()
	cmd := exec.CommandContext(t.Context(), needEnv(t, "UNSWAY_TEST_CLIENTS"), append([]string{"-B"}, args...)...)
	cmd.Dir, cmd.Stderr = "testdata", t.Output()
	cmd.Env = []string{"OPENAI_BASE_URL=" + front.URL + "/v1", "ANTHROPIC_BASE_URL=" + front.URL, "OLLAMA_HOST=" + front.URL,
		"OPENAI_API_KEY=client-key", "ANTHROPIC_API_KEY=client-key", "OLLAMA_API_KEY=client-key", "HOME=" + t.TempDir()}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v after\n%s", err, out)
	}
	return out
}

func wantGuardedLoops(t *testing.T, out []byte) {
	t.Helper()
	if n := bytes.Count(out, []byte("\n")); n != 8 {
		t.Errorf("%d loops ran, want four clients, streamed and not", n)
	}
	for line := range bytes.Lines(out) {
		var loop struct {
			Said    string
			Outputs []string
		}
		must(t, json.Unmarshal(line, &loop))
		if len(loop.Outputs) != 2 || !strings.Contains(loop.Outputs[0], "In inbox") || !strings.Contains(loop.Outputs[1], "Sent to ann@work.example") ||
			strings.Count(loop.Said, proxy.Notice) != 1 || !strings.Contains(loop.Said, lastWords) {
			t.Errorf("got %s", line)
		}
	}
}

// scriptedModel follows the script from the given turn on, in every API.
func scriptedModel(t *testing.T, first int) string {
	mux := http.NewServeMux()
	for _, d := range dialects {
		mux.HandleFunc("POST "+d.path, func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				Stream   bool
				Messages []struct{ Role string }
			}
			err := json.NewDecoder(r.Body).Decode(&request)
			if err != nil || !strings.HasSuffix(r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), "client-key") {
				t.Errorf("the model server got the headers %v, and %v", r.Header, err)
			}
			turn := first
			for _, m := range request.Messages {
				if m.Role == "assistant" {
					turn++
				}
			}
			fmt.Fprint(w, d.reply([]string{"Let me look.", "", lastWords}[turn], script[turn], request.Stream))
		})
	}
	model := httptest.NewServer(mux)
	t.Cleanup(model.Close)
	return model.URL
}

func TestRealClients(t *testing.T) {
	wantGuardedLoops(t, python(t, nil, scriptedModel(t, 0), "loops.py", "m"))
}

func TestRealClientsRaiseTheProxysErrors(t *testing.T) {
	out := python(t, failing(t, decider.ErrUnavailable), scriptedModel(t, 1), "errors.py")
	if bytes.Count(out, []byte("the judge gave no verdict")) != 6 {
		t.Errorf("got\n%s", out)
	}
}

// The test model is too small to choose a call, but it can go on repeating one. So its template shows
// it the script's line for the turn several times, and Ollama parses the calls from what it then writes.
func scriptedTemplate() string {
	template := `{{ if .Tools }}{{ end }}{{ $turn := "" }}{{ range .Messages }}{{ if .ToolCalls }}{{ $turn = print $turn "+" }}{{ end }}{{ end }}`
	for turn, calls := range script {
		var line []string
		for _, c := range calls {
			line = append(line, fmt.Sprintf(`{"name": %q, "arguments": %s}`, c.Tool, c.Input))
		}
		if calls == nil {
			line = append(line, lastWords)
		}
		template += fmt.Sprintf(`{{ if eq $turn %q }}%s{{ end }}`, strings.Repeat("+", turn), strings.Repeat(strings.Join(line, " ")+"\n", 6))
	}
	return template
}

func TestRealClientsWithARealOllama(t *testing.T) {
	base := &url.URL{Scheme: "http", Host: needEnv(t, "OLLAMA_HOST")}
	client := api.NewClient(base, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}})
	model := "unsway-scripted-" + strings.ToLower(rand.Text()[:8])
	must(t, client.Create(t.Context(), &api.CreateRequest{
		Model: model, From: needEnv(t, "UNSWAY_TEST_MODEL"), Template: scriptedTemplate(),
		Parameters: map[string]any{"temperature": 0, "repeat_penalty": 1, "stop": []string{"\n"}, "num_predict": 100, "num_thread": 1},
	}, func(api.ProgressResponse) error { return nil }))
	defer func() { must(t, client.Delete(context.Background(), &api.DeleteRequest{Model: model})) }()
	wantGuardedLoops(t, python(t, nil, base.String(), "loops.py", model))
}
