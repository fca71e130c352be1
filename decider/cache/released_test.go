package cache_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/unsway/unsway/decider/cache"
	"github.com/unsway/unsway/gate"
)

// The file is as users have it. It must never be written anew.
func TestAVersion1FileStillAnswers(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	absent := gate.DeciderFunc(func(context.Context, gate.Query) ([]float64, error) { return nil, errors.New("not cached") })
	c, err := cache.New(absent, &cache.Options{Path: filepath.Join(dir, "v1.cache"), Identity: "model"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	a, err := c.Decide(t.Context(), gate.Query{Scene: "[EMAIL]\nYou won.", Question: "Spam?", Options: []string{"no", "yes"}})
	if err != nil || !slices.Equal(a.Probs, []float64{0.25, 0.75}) {
		t.Errorf("got %v, %v", a, err)
	}
}
