package openai

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"

	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/decider/internal/remote"
)

// fields are the parts of a request besides the message.
type fields struct {
	digest [sha256.Size]byte

	mu     sync.Mutex
	values map[string]any
}

// hints are fields that some servers need and strict ones refuse. Each maps to the field
// that takes its place, if any. None changes the first token's logprobs, except by
// turning thinking off, and a model that thinks is refused anyway.
var hints = map[string]string{
	"reasoning_effort":     "", // Ollama, OpenAI
	"chat_template_kwargs": "", // llama.cpp, vLLM
	"temperature":          "",
	"max_tokens":           "max_completion_tokens",
}

func newFields(model string, extra map[string]any) (*fields, error) {
	f := &fields{values: map[string]any{
		"model":                model,
		"logprobs":             true,
		"top_logprobs":         letters.Top,
		"max_tokens":           1,
		"temperature":          0, // a sampled end of text would come without logprobs
		"reasoning_effort":     "none",
		"chat_template_kwargs": map[string]any{"enable_thinking": false},
	}}
	for _, name := range []string{"messages", "model", "logprobs", "stream"} {
		if _, ok := extra[name]; ok {
			return nil, fmt.Errorf("the request field %q cannot be set", name)
		}
	}
	maps.Copy(f.values, extra)
	maps.DeleteFunc(f.values, func(_ string, v any) bool { return v == nil || v == "" })
	encoded, err := json.Marshal(f.values)
	if err != nil {
		return nil, fmt.Errorf("extra request fields: %w", err)
	}
	f.digest = sha256.Sum256(encoded)
	return f, nil
}

func (f *fields) request(prompt string) map[string]any {
	f.mu.Lock()
	defer f.mu.Unlock()
	request := maps.Clone(f.values)
	request["messages"] = []map[string]string{{"role": "user", "content": prompt}}
	return request
}

// withdraw drops, for good, the hints of request that err refuses, and reports whether there were any.
func (f *fields) withdraw(request map[string]any, err error) bool {
	var status *remote.StatusError
	if !errors.As(err, &status) || status.Unwrap() != nil ||
		status.Code != http.StatusBadRequest && status.Code != http.StatusUnprocessableEntity {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	withdrawn := false
	for name, successor := range hints {
		if value, sent := request[name]; sent && status.Names(name) {
			delete(f.values, name)
			if successor != "" {
				f.values[successor] = value
			}
			withdrawn = true
		}
	}
	return withdrawn
}
