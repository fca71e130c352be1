//go:build live

package server_test

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/unsway/unsway/server"
)

func needEnv(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("$%s is not set; run this with make test", name)
	}
	return value
}

func TestTypeSafeSDK(t *testing.T) {
	ts := httptest.NewServer(newServer(t, steerableByPlace, &server.Options{
		Token: "secret", Model: "guarded", Rules: map[string]server.QuestionRule{"spam": threeRules["spam"]},
	}))
	defer ts.Close()
	python := exec.CommandContext(t.Context(), needEnv(t, "UNSWAY_TEST_PYTHON"), "testdata/sdk_client.py")
	python.Env = append(os.Environ(), "TYPESAFE_BASE_URL="+ts.URL, "TYPESAFE_API_KEY=secret", "NO_PROXY=127.0.0.1")
	python.Stderr = t.Output()
	out, err := python.Output()
	must(t, err)
	var got struct {
		answers
		Refusal, Model string
	}
	must(t, json.Unmarshal(out, &got))
	wantGuarded(t, got.Answers)
	if !strings.Contains(got.Refusal, "blank") || got.Model != "guarded" {
		t.Errorf("the SDK printed %s", out)
	}
}
