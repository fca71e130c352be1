package replace_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/unsway/unsway/internal/replace"
)

func TestFile(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	write := func(to, text string, perm os.FileMode, failure error) error {
		return replace.File(to, perm, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		})
	}
	if err := errors.Join(write(path, "one", 0o600, nil), os.Symlink(path, link), write(link, "two", 0o644, nil)); err != nil {
		t.Fatal(err)
	}
	if err := write(path, "three", 0o644, io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	text, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(dir)
	if string(text) != "two" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("got %q with mode %v among %v", text, info.Mode(), entries)
	}
}
