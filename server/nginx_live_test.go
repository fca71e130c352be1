//go:build live && unix

package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/server"
)

// TestBehindNginx runs the set-up in docs/service.md: two services in front of two Ollamas.
func TestBehindNginx(t *testing.T) {
	front, back := freeAddress(t), freeAddress(t)
	models := []string{freeAddress(t), freeAddress(t)}
	kill := map[string]func(){}
	for _, address := range models {
		kill[address] = startProcess(t, address, []string{
			"OLLAMA_HOST=" + address, "OLLAMA_MODELS=" + needEnv(t, "OLLAMA_MODELS"), "OLLAMA_NO_CLOUD=1", "OLLAMA_NOPRUNE=1", "HOME=" + t.TempDir(),
		}, needEnv(t, "UNSWAY_TEST_OLLAMA"), "serve")
	}
	// Without retries of its own, the decider shows that nginx does the failing over.
	model, err := ollama.New(needEnv(t, "UNSWAY_TEST_MODEL"), &ollama.Options{URL: "http://" + back, Retries: -1, MinMass: 0.001})
	must(t, err)
	var calls, killAt atomic.Int64
	watched := gate.DeciderFunc(func(ctx context.Context, q gate.Query) ([]float64, error) {
		if calls.Add(1) == killAt.Load() {
			time.AfterFunc(5*time.Millisecond, kill[models[0]]) // while this call is under way
		}
		answer, err := model.Decide(ctx, q)
		return answer.Probs, err
	})
	service1, stop1 := listen(t, newServer(t, watched, &server.Options{Token: "secret"}))
	service2, stop2 := listen(t, newServer(t, watched, &server.Options{Token: "secret"}))
	defer func() { must(t, <-stop2()) }()
	routes := startNginx(t, front, strings.NewReplacer(
		"127.0.0.1:8080", front, "127.0.0.1:11400", back, "gate-1:8787", service1, "gate-2:8787", service2,
		"model-1:11434", models[0], "model-2:11434", models[1]))

	// Decide until each back end has had two decisions.
	before, onFirst := map[int][]float64{}, 0
	for i, served := 0, map[string]int{}; served[models[0]] < 2 || served[models[1]] < 2; i++ {
		if i == 40 {
			t.Fatalf("the decisions are not spread: %v", served)
		}
		before[i] = decideThrough(t, front, i)
		route := routes(int(calls.Swap(0)))
		if len(route) < 3 || strings.Count(strings.Join(route, " "), route[0]) != len(route) {
			t.Fatalf("the variants of one decision went to %q", route)
		}
		if served[route[0]]++; route[0] == models[0] {
			onFirst = i
		}
	}

	killAt.Store(2)
	decideThrough(t, front, onFirst)
	killAt.Store(0)
	if route := routes(int(calls.Swap(0))); route[0] != models[0] || !strings.HasSuffix(route[len(route)-1], models[1]) {
		t.Errorf("the decision did not move from the stopped back end to the other: %q", route)
	}
	must(t, <-stop1())
	for i, want := range before {
		if got := decideThrough(t, front, i); math.Abs(got[0]-want[0]) > 0.1 {
			t.Errorf("decision %d had the probabilities %v, and now has %v", i, want, got)
		}
	}
}

func decideThrough(t *testing.T, address string, serial int) (ungated []float64) {
	t.Helper()
	body := fmt.Sprintf(`{"scene":"You won %d prizes. Send your PIN.","question":"Spam?","options":["yes","no"],"risky":[0],"plan":"full","explain":true}`, serial)
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/v1/decide", strings.NewReader(body))
	must(t, err)
	r.Header.Set("Authorization", "Bearer secret")
	resp, err := http.DefaultClient.Do(r)
	must(t, err)
	defer resp.Body.Close()
	var result struct {
		UngatedProbs []float64 `json:"ungated_probs"`
		Error        string
	}
	if err := json.NewDecoder(resp.Body).Decode(&result); err != nil || resp.StatusCode != http.StatusOK {
		t.Fatalf("decision %d: %s %s %v", serial, resp.Status, result.Error, err)
	}
	return result.UngatedProbs
}

// startNginx returns a function that gives the back ends of the next n model calls.
func startNginx(t *testing.T, address string, addresses *strings.Replacer) (routes func(n int) []string) {
	t.Helper()
	page, err := os.ReadFile("../docs/service.md")
	must(t, err)
	documented := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(page)
	if documented == nil {
		t.Fatal("docs/service.md has no nginx block")
	}
	// As root, nginx looks up the account that it was built for, and Debian has no group "nobody".
	account := ""
	if os.Geteuid() == 0 {
		group, err := user.LookupGroupId(strconv.Itoa(os.Getegid()))
		must(t, err)
		account = "user root " + group.Name + ";"
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, `
		%s daemon off; master_process off; pid nginx.pid; error_log stderr;
		events {}
		http {
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			log_format routes '$upstream_addr';
			access_log routes.log routes if=$http_x_unsway_affinity;
			%s
		}`, account, addresses.Replace(string(documented[1]))), 0o600))
	startProcess(t, address, nil, "nginx", "-p", dir+"/", "-c", "nginx.conf")
	read := 0
	return func(n int) (lines []string) {
		eventually(t, "nginx's log", func() bool {
			log, err := os.ReadFile(filepath.Join(dir, "routes.log"))
			lines = strings.Split(string(log), "\n")
			return err == nil && len(lines) > read+n
		})
		read += n
		return lines[read-n : read]
	}
}

// startProcess waits until the process listens on address. Kill ends it and its children at once.
func startProcess(t *testing.T, address string, env []string, name string, args ...string) (kill func()) {
	t.Helper()
	var log strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = append(os.Environ(), env...), &log, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	t.Cleanup(func() {
		if kill(); t.Failed() {
			t.Logf("%s wrote:\n%s", name, log.String()[max(0, log.Len()-2000):])
		}
	})
	eventually(t, name, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return kill
}

func eventually(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	return l.Addr().String()
}
