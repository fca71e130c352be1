package journal_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/unsway/unsway/internal/journal"
)

// The file is as users have it. It must never be written anew.
func TestAVersion1FileStillResumes(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	j, err := journal.Open(filepath.Join(dir, "v1.progress"), map[string]string{"rubric": "correctness"}, false)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	if got, err := j.Get(j.Key("Lima.")); string(got) != `"pass"` {
		t.Errorf("got %s and %v", got, err)
	}
}
