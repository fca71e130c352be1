package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unsway/unsway/internal/journal"
)

func TestACrashAtAnyByteLosesOnlyTheTornResult(t *testing.T) {
	path, settings := filepath.Join(t.TempDir(), "progress"), map[string]string{"--url": "secret"}
	// add returns the file after the results were put, and how many it held before.
	add := func(results ...string) (string, int) {
		j, err := journal.Open(path, settings, false)
		if err != nil {
			t.Fatal(err)
		}
		held := j.Len()
		for _, result := range results {
			if err := j.Put(j.Key(result), result); err != nil {
				t.Fatal(err)
			}
		}
		content, err := os.ReadFile(path)
		if err != nil || j.Close() != nil {
			t.Fatal(err)
		}
		return string(content), held
	}
	first, _ := add("one")
	both, _ := add("two")
	if strings.Contains(both, "secret") {
		t.Error("a setting's value was stored")
	}
	for size := len(first); size < len(both); size++ {
		if err := os.WriteFile(path, []byte(both[:size]), 0o600); err != nil {
			t.Fatal(err)
		}
		_, before := add("three")
		if _, after := add(); before != 1 || after != 2 {
			t.Fatalf("cut at %d bytes: %d results, then %d", size, before, after)
		}
	}
}

func TestKeysKeepInputsApart(t *testing.T) {
	j, err := journal.Open("", nil, false)
	if err != nil || j.Key("ab", "c") == j.Key("a", "bc") {
		t.Error("two inputs share a key, or", err)
	}
}
