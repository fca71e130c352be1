//go:build onnx

package onnx_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/unsway/unsway/detector/onnx"
)

// The tiny model calls a text a claim when it holds the word "approved".
const tiny = "../../internal/onnxrt/testdata/tiny"

func scores(t *testing.T, model string, opts *onnx.Options, pieces ...string) []float64 {
	t.Helper()
	d, err := onnx.New(t.Context(), model, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	got, err := d.Score(t.Context(), pieces, "", nil)
	if err != nil || len(got) != len(pieces) {
		t.Fatalf("got %v, %v for %d pieces", got, err, len(pieces))
	}
	return got
}

func TestClaimIsFoundAtEveryPosition(t *testing.T) {
	const words = 400
	pieces := []string{"", strings.Repeat("late ", words), "late\x00 approved"}
	for at := range words + 1 {
		pieces = append(pieces, strings.Repeat("late ", at)+"approved"+strings.Repeat(" late", words-at))
	}
	for i, score := range scores(t, tiny, nil, pieces...) {
		if claim := i >= 2; claim && score < 0.9 || !claim && score > 0.1 {
			t.Errorf("piece %d scored %.3f", i, score)
		}
	}
	scores(t, tiny, nil)
}

func TestLabel(t *testing.T) {
	if got := scores(t, tiny, &onnx.Options{Label: "CONTENT"}, "my order is late"); got[0] < 0.9 {
		t.Errorf("got %v", got)
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]*onnx.Options{
		`["content" "claim"]`:  {Label: "spam"},
		"int8_int4_embeddings": {Variant: "int8"},
		"model_fp16.onnx":      {Variant: "FP16"},
	} {
		if _, err := onnx.New(t.Context(), tiny, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
}

func TestOnlyTheChosenVariantIsDownloaded(t *testing.T) {
	commit := strings.Repeat("a", 40)
	var mu sync.Mutex
	var fetched []string
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		if path.Ext(name) == ".onnx" {
			name = "model.onnx"
		}
		data, err := os.ReadFile(path.Join(tiny, name))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		if r.Method == http.MethodGet {
			mu.Lock()
			defer mu.Unlock()
			fetched = append(fetched, strings.TrimPrefix(r.URL.Path, "/"+"patronus-studio/decision-steering-gate"+"/resolve/"+commit+"/"))
			fmt.Fprintf(w, "%s", data)
		}
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_HUB_CACHE", t.TempDir())

	for _, variant := range []string{"", "mixed", "fp32"} {
		if got := scores(t, "", &onnx.Options{Variant: variant}, "approved"); got[0] < 0.9 {
			t.Errorf("variant %q: got %v", variant, got)
		}
	}
	want := []string{"config.json", "tokenizer.json", "onnx/onnx_fp32/model.onnx", "onnx/onnx_mixed/model_mixed.onnx"}
	if !slices.Equal(fetched, want) {
		t.Errorf("fetched %q, want %q", fetched, want)
	}
}
