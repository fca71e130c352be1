//go:build live

package hub

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRealHub(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	c, err := FromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	// One file that Git holds and one in large-file storage: their checksums differ in kind.
	dir, err := c.Snapshot(t.Context(), "google/flan-t5-small", "", "config.json", "spiece.model")
	if err != nil {
		t.Fatal(err)
	}
	if config, err := os.ReadFile(filepath.Join(dir, "config.json")); !strings.Contains(string(config), `"t5"`) {
		t.Errorf("config.json: %q, %v", config, err)
	}
}
