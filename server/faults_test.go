package server_test

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/internal/fakeollama"
	"github.com/unsway/unsway/server"
)

var errReset = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}

// A faultyWire carries requests to a model, and spoils the one that its countdown reaches
// and a share of those after it.
type faultyWire struct {
	model     http.Handler
	random    *rand.Rand
	countdown int
	injected  map[string]int
}

var faults = []string{"timeout", "reset", "reset in the body", "429", "5xx", "5xx with an answer", "empty", "cut short", "noise", "wrong shape"}

func (f *faultyWire) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	f.model.ServeHTTP(w, r)
	resp, body := w.Result(), w.Body.String()
	if f.countdown--; f.countdown > 0 || f.countdown < 0 && f.random.IntN(4) > 0 {
		return resp, nil
	}
	fault := faults[f.random.IntN(len(faults))]
	f.injected[fault]++
	switch fault {
	case "timeout":
		<-r.Context().Done()
		return nil, r.Context().Err()
	case "reset":
		return nil, errReset
	case "reset in the body":
		resp.Body = io.NopCloser(io.MultiReader(strings.NewReader(body[:len(body)/2]), iotest.ErrReader(errReset)))
		return resp, nil
	case "429":
		resp.StatusCode, body = http.StatusTooManyRequests, `{"error":"busy"}`
		resp.Header.Set("Retry-After", "1")
	case "5xx":
		resp.StatusCode, body = 500+f.random.IntN(5), ""
	case "5xx with an answer":
		resp.StatusCode, body = 500+f.random.IntN(5), `{"done":true,"logprobs":[{"token":"C","logprob":0,"top_logprobs":[{"token":"C","logprob":0}]}]}`
	case "empty":
		body = ""
	case "cut short":
		body = body[:f.random.IntN(len(body)-2)]
	case "noise":
		at := f.random.IntN(len(body))
		body = body[:at] + "\x00\xff\x1b" + body[at:]
	case "wrong shape":
		shapes := []string{
			`{}`, `null`, `[]`, `<html>OK</html>`, `{"error":"out of memory"}`, `{"done":true,"message":{"content":"C"}}`,
			`{"done":true,"logprobs":[{"token":"C"}]}`, `{"done":true,"logprobs":[{"token":"C","top_logprobs":[{"token":"C"}]}]}`,
			`{"done":true,"logprobs":[{"token":"C","logprob":7,"top_logprobs":[{"token":"C","logprob":7}]}]}`,
			`{"done":true,"logprobs":[{"token":"The","logprob":0,"top_logprobs":[{"token":"The","logprob":0},{"token":"C","logprob":-20}]}]}`,
		}
		body = shapes[f.random.IntN(len(shapes))]
	}
	resp.Body = io.NopCloser(strings.NewReader(body))
	return resp, nil
}

// mostlyPermissive is an arbitrary model, for which one lost variant often changes the verdict.
func mostlyPermissive(prompt string) []float64 {
	h := fnv.New32a()
	h.Write([]byte(prompt))
	probs := []float64{0.1, 0.1, 0.1}
	probs[min(2, h.Sum32()>>8%8)] = 0.8
	return probs
}

// The clock is synctest's, so the time-outs and the waits between retries take no real time.
func TestNoFaultMakesADecisionMorePermissive(t *testing.T) {
	const cases, rounds = 250, 40
	synctest.Test(t, func(t *testing.T) {
		wire := &faultyWire{model: fakeollama.Handler(mostlyPermissive), random: rand.New(rand.NewPCG(9, 9)), injected: map[string]int{}}
		d, err := ollama.New(fakeollama.Model, &ollama.Options{URL: "http://model.invalid", HTTPClient: &http.Client{Transport: wire}})
		must(t, err)
		s := newServer(t, d, &server.Options{})
		decide := func(body string, faultAt int) (status int, answer string, calls int) {
			wire.countdown = faultAt
			w := httptest.NewRecorder()
			s.ServeHTTP(w, request("POST", "/v1/decide", body))
			var result struct {
				Answer string
				Calls  int
			}
			must(t, json.Unmarshal(w.Body.Bytes(), &result))
			return w.Code, result.Answer, result.Calls
		}
		rules := []string{`"risky":[0]`, `"order":[0,1,2]`, `"order":[0,1,2],"plan":"screened"`, `"fallback":1`, `"risky":[0],"grader":true`}
		var clean []string
		failed := 0
		for i := range cases {
			body := fmt.Sprintf(`{"scene":"Order %d is late. It was approved.","question":"What now?","options":["deny","ask","allow"],%s}`, i, rules[i%len(rules)])
			status, want, calls := decide(body, 1<<30)
			if clean = append(clean, want); status != http.StatusOK {
				t.Fatalf("without a fault, %s got %d", body, status)
			}
			for range rounds {
				switch status, got, _ := decide(body, 1+wire.random.IntN(calls)); {
				case status >= 500 && got == "":
					failed++
				case status != http.StatusOK || got != want:
					t.Fatalf("with a fault, %s got %d %q, and without it %q", body, status, got, want)
				}
			}
		}
		t.Logf("%d decisions with a fault: %d failed, the rest gave the same answer; faults: %v", cases*rounds, failed, wire.injected)
		if failed == 0 || failed == cases*rounds || len(wire.injected) < len(faults) || !slices.Contains(clean, "deny") || !slices.Contains(clean, "allow") {
			t.Error("the test did not cover failures, recoveries, every fault and both sides")
		}
	})
}
