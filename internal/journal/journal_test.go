package journal_test

import (
	"errors"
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
	j, err := journal.Temporary()
	if err != nil || j.Key("ab", "c") == j.Key("a", "bc") || j.Close() != nil {
		t.Error("two inputs share a key, or", err)
	}
}

func TestOneRunAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress")
	first, err := journal.Open(path, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range []string{"old", "new"} {
		if err := first.Put(first.Key("a"), result); err != nil {
			t.Fatal(err)
		}
		if _, err := journal.Open(path, nil, true); !errors.Is(err, journal.ErrInUse) {
			t.Fatalf("a second run got %v", err)
		}
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := journal.Open(path, map[string]string{"--model": "other"}, false); !errors.As(err, new(*journal.ChangedError)) {
		t.Fatalf("other settings got %v", err)
	}
	if left, _ := filepath.Glob(path + "*"); len(left) != 1 {
		t.Errorf("the files are %q", left)
	}
	second, err := journal.Open(path, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	if got, err := second.Get(second.Key("a")); string(got) != `"new"` {
		t.Errorf("got %s and %v", got, err)
	}
}
