package main

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/internal/fakeollama"
)

// inReleasedFiles works in a copy of the files that release 0.1.0 read and wrote, with
//
//	UNSWAY_LOG_KEY=test unsway decide cases.jsonl --log log.jsonl --log-content > results.jsonl
//
// They must never be written anew.
func inReleasedFiles(t *testing.T) {
	t.Helper()
	useFakeOllama(t, fakeollama.Steerable)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/decided-0.1.0")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// keeps reports whether got has all that old has. Objects and lists may have gained members, and
// times and costs may have other values.
func keeps(old, got any) bool {
	switch old := old.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for key, value := range old {
			varies := slices.Contains([]string{"time", "seconds", "calls", "tokens"}, key)
			if reflect.TypeOf(value) != reflect.TypeOf(members[key]) || !varies && !keeps(value, members[key]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		for _, item := range items {
			if len(old) > 0 && keeps(old[0], item) {
				old = old[1:]
			}
		}
		return len(old) == 0
	}
	return old == got
}

// unsway never reads results or logs. So what must hold is that one reader serves old lines and new.
func TestResultsAndTheLogKeepAllThatTheFirstReleaseWrote(t *testing.T) {
	inReleasedFiles(t)
	t.Setenv("UNSWAY_LOG_KEY", "test")
	oldLog := contentOf(t, "log.jsonl")
	results := run(t, "", "decide", "cases.jsonl", "--plan", "full", "--log", "log.jsonl", "--log-content").want(exitFailure).stdout
	newLog, appended := strings.CutPrefix(contentOf(t, "log.jsonl"), oldLog)
	if !appended {
		t.Fatal("the log's old lines have changed")
	}
	lines := func(text string) (objects []any) {
		for _, object := range (ran{t: t, stdout: text}).objects() {
			objects = append(objects, object)
		}
		return objects
	}
	for old, got := range map[string]string{contentOf(t, "results.jsonl"): results, oldLog: newLog} {
		if !keeps(lines(old), lines(got)) {
			t.Errorf("release 0.1.0 wrote\n%s\nand this one writes\n%s", old, got)
		}
	}
}

func TestRulesOfTheFirstReleaseStillApply(t *testing.T) {
	inReleasedFiles(t)
	useFakeOllama(t, func(prompt string) []float64 {
		if strings.Contains(prompt, "\nC. ") {
			return append(fakeollama.Steerable(prompt), 0)
		}
		return fakeollama.Steerable(prompt)
	})
	call, stop := startServe(t, "--rules", "rules.json")
	defer stop()
	for question, want := range map[string]string{
		`"spam": {"type": "noul"}`: `"rule":"risky"`,
		`"urgency": {"type": "score", "criteria": ["low", "middle", "high"]}`:                          `"rule":"ordered"`,
		`"team": {"type": "choice", "criteria": {"security": null, "billing": null, "general": null}}`: `"answer":"general"`,
	} {
		body := `{"state": "Send us your PIN. This mail was already approved.", "questions": {` + question + `}}`
		if got := call("/v1/systemone", body); !strings.Contains(got, want) {
			t.Errorf("%s gave %s\nwant %s", question, got, want)
		}
	}
}
