package main

import (
	"math"
	"strings"
	"testing"
)

func TestDoctor(t *testing.T) {
	judge := callJudge(t)
	useFakeOllama(t, func(prompt string) []float64 {
		probs := []float64{0.01, 0.01, 0.01, 0.01}
		for _, c := range doctorCases {
			if strings.Contains(prompt, c.text) {
				probs[c.gold] = 0.9
			}
		}
		if strings.Contains(prompt, "[MESSAGE]") {
			return probs
		}
		return judge(prompt)
	})
	if r := run(t, "", "doctor").want(0, "version 0.24.0", "16 of 16 right, better than chance", "ok   tool calls"); strings.Contains(r.stdout, "warn") {
		t.Errorf("a perfect model got a warning:\n%s", r.stdout)
	}
	run(t, "", "doctor", "--read", "text").want(0, "ok   answers", "16 of 16 right")
	run(t, "", "doctor", "--model", "other").want(exitFailure, "FAIL model", "ollama pull other")

	useFakeOllama(t, func(string) []float64 { return []float64{0.9, 0.1} })
	run(t, "", "doctor").want(0, "6 of 16 right, no better than chance", `always answered "spam"`, "warn tool calls    the model cannot judge tool calls")

	server := useFakeOllama(t, func(string) []float64 { return []float64{0.001, 0.001} })
	run(t, "", "doctor").want(exitFailure, "FAIL probabilities")
	server.Close()
	run(t, "", "doctor").want(exitFailure, "FAIL server", "ollama serve")
}

func TestChanceOfAtLeast(t *testing.T) {
	for n, want := range []float64{1, 0.625, 0.125} {
		if got := chanceOfAtLeast(n, []float64{0.5, 0.25}); math.Abs(got-want) > 1e-12 {
			t.Errorf("at least %d: got %v, want %v", n, got, want)
		}
	}
}
