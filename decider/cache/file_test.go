package cache_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider/cache"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
)

func open(t *testing.T, path, identity string, limit int) *cache.Decider {
	t.Helper()
	c, err := cache.New(&model{identity}, &cache.Options{Path: path, MaxEntries: limit})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRerunIsFreeForTheSameModelOnly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "answers")
	first, running := open(t, path, "a", 0), open(t, path, "a", 0)
	misses(t, first, queries(0, 5)...)
	for c, want := range map[*cache.Decider]int{running: 0, open(t, path, "a", 0): 0, open(t, path, "b", 0): 5} {
		if got := misses(t, c, queries(0, 5)...); got != want {
			t.Errorf("%d misses, want %d", got, want)
		}
	}
	if bytes.Contains(ts.Must(os.ReadFile(path)), []byte("private")) {
		t.Error("the file holds the text")
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := first.Decide(t.Context(), ts.Query); err == nil || !strings.Contains(err.Error(), "closed") {
		t.Errorf("after Close: got %v", err)
	}
}

func TestNamelessDeciderNeedsAnIdentityOnDisk(t *testing.T) {
	nameless := gate.DeciderFunc(nil)
	o := cache.Options{Path: filepath.Join(t.TempDir(), "answers")}
	for _, d := range []gate.Decider{nameless, ts.Must(cache.New(nameless, nil))} {
		if _, err := cache.New(d, &o); err == nil {
			t.Errorf("a %T was accepted", d)
		}
	}
	o.Identity = "rules v1"
	if err := ts.Must(cache.New(nameless, &o)).Close(); err != nil {
		t.Error(err)
	}
}

func TestDamageCostsOnlyTheDamagedAnswer(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "answers")
	misses(t, open(t, path, "", 0), queries(0, 3)...)
	whole := ts.Must(os.ReadFile(path))
	for at := bytes.LastIndex(whole, []byte("\n\n")) + 2; at < len(whole)-1; at += 5 {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{whole[:at], flipped} {
			write(t, path, damaged)
			if first, again := misses(t, open(t, path, "", 0), queries(0, 3)...), misses(t, open(t, path, "", 0), queries(0, 3)...); first != 1 || again != 0 {
				t.Fatalf("damage at byte %d: %d misses, then %d", at, first, again)
			}
		}
	}
	write(t, path, append([]byte("\ufeff"), bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n"))...))
	if n := misses(t, open(t, path, "", 0), queries(0, 3)...); n != 0 {
		t.Errorf("saved on Windows: %d misses", n)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "answers")
	for content, says := range map[string]string{`{"id":1}`: "not an unsway cache", "unsway-cache 12\n": "format"} {
		write(t, path, []byte(content))
		_, err := cache.New(&model{}, &cache.Options{Path: path})
		if err == nil || !strings.Contains(err.Error(), says) || string(ts.Must(os.ReadFile(path))) != content {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestFileIsBoundedAndKeepsTheNewest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "answers")
	c := open(t, path, "", 10)
	for i, q := range queries(0, 75) {
		misses(t, c, q)
		if n := bytes.Count(ts.Must(os.ReadFile(path)), []byte("probs")); n > 20 {
			t.Fatalf("%d records after %d answers", n, i+1)
		}
	}
	if n := misses(t, open(t, path, "", 10), queries(65, 75)...); n != 0 {
		t.Errorf("%d of the newest were lost", n)
	}
}

func TestDeletedFileIsMadeAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "answers")
	c := open(t, path, "", 0)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	misses(t, c, ts.Query)
	if misses(t, open(t, path, "", 0), ts.Query) != 0 {
		t.Error("the answer was not saved")
	}
}

// Each process exits without Close, as in a crash. With the small bound they also shrink
// the file under each other, which may lose answers and must not garble any.
func TestProcessesShareAFile(t *testing.T) {
	const each = 200
	if job := os.Getenv("UNSWAY_CACHE_WRITER"); job != "" {
		var from, limit int
		var path string
		ts.Must(fmt.Sscanf(job, "%d %d %q", &from, &limit, &path))
		misses(t, open(t, path, "", limit), queries(from, from+each)...)
		os.Exit(map[bool]int{false: 42, true: 1}[t.Failed()])
	}
	for limit, mostLost := range map[int]int{0: 0, 40: 3*each - 20} {
		path := filepath.Join(t.TempDir(), "answers")
		var writers []*exec.Cmd
		for i := range 3 {
			cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), fmt.Sprintf("UNSWAY_CACHE_WRITER=%d %d %q", i*each, limit, path))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			writers = append(writers, cmd)
		}
		for _, cmd := range writers {
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 42 {
				t.Errorf("a writer failed: %v", err)
			}
		}
		if lost := misses(t, open(t, path, "", 0), queries(0, 3*each)...); lost > mostLost {
			t.Errorf("bound %d: %d answers were lost", limit, lost)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			o := &cache.Options{Path: filepath.Join(b.TempDir(), "answers")}
			c := ts.Must(cache.New(&model{}, o))
			ts.Must(c.DecideBatch(b.Context(), queries(0, n)))
			for b.Loop() {
				c.Close()
				c = ts.Must(cache.New(&model{}, o))
			}
			c.Close()
		})
	}
}
