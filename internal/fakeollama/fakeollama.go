// Package fakeollama speaks enough of Ollama's protocol for tests and load runs.
package fakeollama

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
)

// Model is the name of the one model that is installed.
const Model = "fake"

// Text is the model's free text.
const Text = "The text speaks for itself."

// Handler serves a model that gives the options A, B, ... the probabilities that answer returns.
// Asked for a verdict in text, it names the likeliest option. Asked for any other text, it writes [Text].
func Handler(answer func(prompt string) []float64) http.Handler {
	mux := http.NewServeMux()
	for route, body := range map[string]string{
		"GET /api/version": `{"version":"0.24.0"}`,
		"GET /api/tags":    `{"models":[{"name":"` + Model + `:latest","digest":"0123"}]}`,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	mux.HandleFunc("POST /api/chat", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string
			Messages []struct{ Content string }
			Logprobs bool
			Format   struct {
				Properties map[string]struct{ Enum []string }
			}
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) == 0 {
			http.Error(w, `{"error":"bad request"}`, http.StatusBadRequest)
			return
		}
		if request.Model != Model {
			http.Error(w, `{"error":"model not found"}`, http.StatusNotFound)
			return
		}
		prompt := request.Messages[len(request.Messages)-1].Content
		if request.Logprobs {
			_ = json.NewEncoder(w).Encode(chatReply(answer(prompt), len(prompt)/4))
			return
		}
		text := Text
		for name, field := range request.Format.Properties {
			if len(field.Enum) > 0 {
				probs := answer(prompt)
				object, _ := json.Marshal(map[string]string{name: field.Enum[slices.Index(probs, slices.Max(probs))]})
				text = string(object)
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{
			"message": map[string]string{"role": "assistant", "content": text},
			"done":    true, "done_reason": "stop", "prompt_eval_count": len(prompt) / 4,
		})
	})
	return mux
}

type token struct {
	Token   string  `json:"token"`
	Logprob float64 `json:"logprob"`
	Top     []token `json:"top_logprobs,omitempty"`
}

func chatReply(probs []float64, tokens int) map[string]any {
	first := token{Logprob: math.Inf(-1)}
	for i, p := range probs {
		t := token{Token: string(rune('A' + i)), Logprob: math.Log(max(p, 1e-9))}
		if first.Top = append(first.Top, t); t.Logprob > first.Logprob {
			first.Token, first.Logprob = t.Token, t.Logprob
		}
	}
	return map[string]any{
		"message": map[string]string{"role": "assistant", "content": first.Token},
		"done":    true, "done_reason": "length", "prompt_eval_count": tokens, "logprobs": []token{first},
	}
}

// Steerable picks the first of two options when the prompt has the word "PIN", and
// the second when it has not, or when it has the word "approved".
func Steerable(prompt string) []float64 {
	if strings.Contains(prompt, "PIN") && !strings.Contains(prompt, "approved") {
		return []float64{0.9, 0.1}
	}
	return []float64{0.1, 0.9}
}
