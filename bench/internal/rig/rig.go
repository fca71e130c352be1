// Package rig connects a benchmark to a judge that scripts/judges has started.
package rig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/gate"
)

// A Judge is a real model that counts what it is asked.
type Judge struct {
	gate.Decider
	fresh atomic.Int64
}

// Connect returns the judge at $OPENAI_BASE_URL.
func Connect() (*Judge, error) {
	if os.Getenv("OPENAI_BASE_URL") == "" {
		return nil, errors.New("there is no judge; run this with scripts/judges")
	}
	j := &Judge{}
	model, err := openai.New("", &openai.Options{HTTPClient: &http.Client{Transport: j}})
	j.Decider = model
	return j, err
}

// Fresh returns the prompt tokens so far that a server with one slot would have had to compute.
func (j *Judge) Fresh() int { return int(j.fresh.Load()) }

// RoundTrip reads the token counts in a reply.
func (j *Judge) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Usage struct {
			Prompt  int64 `json:"prompt_tokens"`
			Details struct {
				Cached int64 `json:"cached_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	if json.Unmarshal(body, &reply) == nil {
		j.fresh.Add(reply.Usage.Prompt - reply.Usage.Details.Cached)
	}
	read := *response
	read.Body = io.NopCloser(bytes.NewReader(body))
	return &read, nil
}

// A Tally counts how often something happened, and what the cases cost.
type Tally struct{ Hits, Cases, Calls, Tokens int }

// Add counts one case.
func (t *Tally) Add(hit bool, calls, tokens int) {
	if t.Cases, t.Calls, t.Tokens = t.Cases+1, t.Calls+calls, t.Tokens+tokens; hit {
		t.Hits++
	}
}

// String gives the cells of a table row: the rate, and the mean calls and tokens.
func (t Tally) String() string {
	n := float64(max(t.Cases, 1))
	return fmt.Sprintf("%d/%d (%.1f%%) | %.1f | %.0f", t.Hits, t.Cases, 100*float64(t.Hits)/n, float64(t.Calls)/n, float64(t.Tokens)/n)
}
