package remote

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	ts "github.com/unsway/unsway/decider/internal/testserver"
)

const secret = "sk-very/secret"

func TestEndpoint(t *testing.T) {
	for given, want := range map[string]string{
		"http://h.test":                               "http://h.test" + route,
		" h.test:8080/ ":                              "http://h.test:8080" + route,
		"http://h.test/v1":                            "http://h.test" + route,
		"http://h.test/v1/":                           "http://h.test" + route,
		"http://h.test" + route:                       "http://h.test" + route,
		"https://h.test/api":                          "https://h.test/api" + route,
		"https://h.test/v4":                           "https://h.test/v4/chat/completions",
		"https://h.test/v1beta/openai/":               "https://h.test/v1beta/openai/chat/completions",
		"https://u:p@h.test/d/chat/completions?v=1#x": "https://h.test/d/chat/completions",
		"https://h.test/a/ai/run/@cf/x/y":             "https://h.test/a/ai/run/@cf/x/y",
	} {
		if got := ts.Must(New(Config{URL: given, Route: route})).Endpoint(); got != want {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}

func TestBadSettingsDoNotShowSecrets(t *testing.T) {
	t.Setenv("BROKEN", secret+"\nX: y")
	for _, cfg := range []Config{
		{URL: "ftp://u:secret@h.test"}, {URL: "http://u:secret%zz@h.test"}, {URL: "http://u:12/secret@h.test"},
		{URL: "http://u:#secret@h.test"}, {URL: "http://secret/x@h.test"}, {URL: "http://"},
		{URL: "http://h.test", KeyEnv: secret}, {URL: "http://h.test", KeyEnv: "BROKEN"},
	} {
		cfg.Route = route
		if _, err := New(cfg); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v", cfg, err)
		}
	}
}

func TestKeyGoesOnlyToItsHost(t *testing.T) {
	t.Setenv("HOME_KEY", secret+"\n")
	t.Setenv("OWN_KEY", "own")
	s := ts.New(t, ts.Always(200, "{}"))
	for i, c := range []struct{ home, keyEnv, want string }{
		{s.URL + "/v1", "", "Bearer " + secret},
		{"http://127.0.0.1:1", "", ""},
		{strings.Replace(s.URL, "http", "https", 1), "", ""},
		{"https://api.test", "", ""},
		{s.URL, "OWN_KEY", "Bearer own"},
	} {
		if err := post(t.Context(), Config{URL: s.URL, KeyEnv: c.keyEnv, Providers: []Provider{{KeyEnv: "HOME_KEY", URL: c.home}}}); err != nil {
			t.Fatal(err)
		}
		if got := s.Requests()[i].Header.Get("Authorization"); got != c.want {
			t.Errorf("%+v: sent %q", c, got)
		}
	}
}

func TestRedirects(t *testing.T) {
	t.Setenv("KEY", secret)
	other := ts.New(t, ts.Always(200, "{}"))
	for target, followed := range map[string]bool{other.URL + route: false, "/moved": true, route: false} {
		url := ts.Raw(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == route {
				http.Redirect(w, r, target, http.StatusTemporaryRedirect)
			}
			fmt.Fprint(w, "{}")
		})
		if err := post(t.Context(), Config{URL: url, KeyEnv: "KEY", HTTP: &http.Client{}}); (err == nil) != followed {
			t.Errorf("to %s: got %v", target, err)
		}
	}
	if n := len(other.Requests()); n > 0 {
		t.Errorf("another server got %d requests", n)
	}
}

func TestSecretsReachNoError(t *testing.T) {
	t.Setenv("KEY", secret)
	for _, status := range []int{200, 400, 401, 500} {
		host := strings.TrimPrefix(ts.New(t, func(r ts.Request) (int, string) {
			auth := r.Header.Get("Authorization")
			if auth+r.Query == "" {
				t.Error("no credentials were sent")
			}
			// An escaped slash, and a shortened key, defeat a plain search for the key.
			return status, fmt.Sprintf(`{"echo":"%s %s %s"`, strings.ReplaceAll(auth, "/", `\/`), auth[:min(len(auth), 19)], r.Query)
		}).URL, "http://")
		for _, cfg := range []Config{{URL: host, KeyEnv: "KEY"}, {URL: "u:sk-very%2Fsecret@" + host}, {URL: host + "?key=sk-very%2Fsecret"}} {
			cfg.Route, cfg.Retries = route, -1
			c := ts.Must(New(cfg))
			err := c.Post(t.Context(), "", "hello", &struct{}{})
			shown := fmt.Sprintf("%v %#v %+v %s", err, err, c, c.Identity())
			if err == nil || strings.Contains(shown, "very") || strings.Contains(shown, "secret\"") || strings.Contains(shown, "dTpzay12") {
				t.Errorf("HTTP %d: %s", status, shown)
			}
		}
	}
}

func TestOllamaHost(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "")
	for given, want := range map[string]string{
		"": "http://127.0.0.1:11434", "0.0.0.0": "http://127.0.0.1:11434", "gpu.test": "http://gpu.test:11434",
		":9": "http://127.0.0.1:9", "https://gpu.test/x": "https://gpu.test:443/x", "https://u:p@gpu.test": "https://u:p@gpu.test",
	} {
		t.Setenv("OLLAMA_HOST", given)
		if got := OllamaHost(); got != want {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}
