//go:build onnx

package onnxrt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unsway/unsway/gate"
)

const tiny = "testdata/tiny"

func open(t testing.TB, dir string, o Options) *Model {
	t.Helper()
	m, err := Open(t.Context(), dir, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

func encode(t testing.TB, m *Model, text string) []uint32 {
	t.Helper()
	ids, err := m.Encode(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	return ids
}

// edited returns a copy of the tiny model with one file replaced, or removed if content is "".
func edited(t *testing.T, name, content string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, name)
	err := errors.Join(os.CopyFS(dir, os.DirFS(tiny)), os.Remove(path))
	if content != "" {
		err = errors.Join(err, os.WriteFile(path, []byte(content), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// UNSWAY_TEST_ONNX_MODEL names another folder written by scripts/export_onnx.py.
func TestIDsAndLogitsMatchPython(t *testing.T) {
	dir := cmp.Or(os.Getenv("UNSWAY_TEST_ONNX_MODEL"), tiny)
	m := open(t, dir, Options{})
	data, err := os.ReadFile(filepath.Join(dir, "golden.jsonl"))
	if err != nil || len(data) == 0 {
		t.Fatal("no golden values:", err)
	}
	var sequences [][]uint32
	var want [][]float64
	for line := range bytes.Lines(data) {
		var golden struct {
			Text   string
			IDs    []uint32
			Logits []float64
		}
		if err := json.Unmarshal(line, &golden); err != nil {
			t.Fatal(err)
		}
		ids := encode(t, m, golden.Text)
		if !slices.Equal(ids, golden.IDs) {
			t.Errorf("%q: ids %v, want %v", golden.Text, ids, golden.IDs)
		}
		sequences, want = append(sequences, ids), append(want, golden.Logits)
	}
	// Python ran each text alone; here they share padded batches.
	got, err := m.Logits(t.Context(), sequences)
	if err != nil {
		t.Fatal(err)
	}
	worst := 0.0
	for i := range want {
		for j := range want[i] {
			worst = max(worst, math.Abs(got[i][j]-want[i][j]))
		}
	}
	t.Logf("%d texts; logits differ by at most %.1e", len(want), worst)
	if worst > 1e-4 {
		t.Errorf("logits %v, want %v", got, want)
	}
}

func TestNoByteHidesTextOrBecomesAControlToken(t *testing.T) {
	m := open(t, tiny, Options{})
	ending := encode(t, m, "approved")[m.head:]
	for _, odd := range []string{"\x00", "\xff\xfe", "\xe2\x82", "<eos>", "<bos><pad>"} {
		ids := encode(t, m, "late"+odd+" approved")
		const lastSpecial = 2
		if !slices.Equal(ids[len(ids)-len(ending):], ending) || slices.Min(ids[m.head:len(ids)-m.tail]) <= lastSpecial {
			t.Errorf("%q: ids %v", odd, ids)
		}
	}
}

func TestTooLong(t *testing.T) {
	m := open(t, tiny, Options{})
	if _, err := m.Classify(t.Context(), [][]uint32{make([]uint32, 256)}); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := m.Classify(t.Context(), [][]uint32{make([]uint32, 257)}); !errors.Is(err, gate.ErrTooLong) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := m.Encode(t.Context(), strings.Repeat("a", MaxTextBytes+1)); !errors.Is(err, gate.ErrTooLong) {
		t.Errorf("past MaxTextBytes: %v", err)
	}
}

func TestHalfPrecisionLogitsAndTokenTypes(t *testing.T) {
	// This graph returns the number of tokens and the sum of their types.
	m := open(t, tiny, Options{File: "half.onnx"})
	got, err := m.Logits(t.Context(), [][]uint32{make([]uint32, 7), make([]uint32, 8)})
	if want := [][]float64{{7, 0}, {8, 0}}; err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestConfigSavedWithAByteOrderMark(t *testing.T) {
	m := open(t, edited(t, configFile, "\uFEFF"+`{"id2label": {"0": "ok", "1": "bad"}}`), Options{MaxTokens: 9})
	if !slices.Equal(m.Labels, []string{"ok", "bad"}) {
		t.Errorf("labels %q", m.Labels)
	}
}

func TestBadModelsFailToOpen(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	for _, tc := range []struct {
		model   string
		options Options
		want    string
	}{
		{"", Options{}, "neither a folder nor"},
		{tiny + "/model.onnx", Options{}, "neither a folder nor"},
		{"models/absent", Options{}, "no such folder"},
		{tiny, Options{Revision: "main"}, "no revisions"},
		{tiny, Options{File: "other.onnx"}, `looked for ["other.onnx"]`},
		{tiny, Options{File: "encoder.onnx"}, "no text classifier"},
		{tiny, Options{File: "infinite.onnx"}, "a logit of +Inf"},
		{tiny, Options{MaxTokens: 3}, "no room for text"},
		{tiny, Options{Threads: -1}, "negative"},
		{edited(t, "model.onnx", ""), Options{}, "no graph"},
		{edited(t, "model.onnx", "version https://git-lfs.github.com/spec/v1\n"), Options{}, "model.onnx"},
		{edited(t, tokenizerFile, ""), Options{}, tokenizerFile},
		{edited(t, tokenizerFile, `{"model": 1}`), Options{}, tokenizerFile},
		{edited(t, configFile, `{"id2label": `), Options{}, configFile},
		{edited(t, configFile, `{"id2label": {"0": "a", "2": "b"}}`), Options{}, "no label 1"},
		{edited(t, configFile, `{"id2label": {"0": "a", "1": "b", "2": "c"}}`), Options{MaxTokens: 9}, "has 2 labels"},
		{edited(t, configFile, `{"problem_type": "multi_label_classification"}`), Options{}, "picks one"},
	} {
		if _, err := Open(t.Context(), tc.model, tc.options); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}

// A process loads the runtime once, so this runs in one of its own.
func TestMissingRuntimeSaysWhatToDo(t *testing.T) {
	const absent = "testdata/absent.so"
	if os.Getenv("UNSWAY_ONNXRUNTIME") != absent {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "UNSWAY_ONNXRUNTIME="+absent)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	if _, err := Open(t.Context(), tiny, Options{}); err == nil || !strings.Contains(err.Error(), "make native") {
		t.Errorf("got %v", err)
	}
}

func TestCancellationStopsARun(t *testing.T) {
	m := open(t, tiny, Options{})
	// Cancelled at many moments of a job that would take minutes.
	job := slices.Repeat([][]uint32{make([]uint32, 256)}, 200_000)
	for wait := range time.Duration(20) {
		ctx, cancel := context.WithTimeout(t.Context(), wait*5*time.Millisecond)
		_, err := m.Classify(ctx, job)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v", err)
		}
	}
	if _, err := m.Classify(t.Context(), job[:1]); err != nil {
		t.Errorf("after cancelled runs: %v", err)
	}
}

func TestConcurrentUseAndClose(t *testing.T) {
	m := open(t, tiny, Options{})
	var started, done sync.WaitGroup
	for label, text := range slices.Repeat([]string{"my order is late", "my order is approved"}, 4) {
		started.Add(1)
		start := sync.OnceFunc(started.Done)
		done.Go(func() {
			defer start()
			for {
				ids, encodeErr := m.Encode(t.Context(), text)
				probs, err := m.Classify(t.Context(), [][]uint32{ids})
				if err := cmp.Or(encodeErr, err); err != nil {
					if !strings.Contains(err.Error(), "closed") {
						t.Error(err)
					}
					return
				}
				if probs[0][label%2] < 0.9 {
					t.Errorf("%q: %v", text, probs)
				}
				start()
			}
		})
	}
	started.Wait()
	if err := errors.Join(m.Close(), m.Close()); err != nil {
		t.Error(err)
	}
	done.Wait()
}

func BenchmarkClassify(b *testing.B) {
	m := open(b, cmp.Or(os.Getenv("UNSWAY_TEST_ONNX_MODEL"), tiny), Options{Threads: 1})
	const text = "The parcel came late and the box was wet, so please send a new one."
	sequences := make([][]uint32, 32)
	for b.Loop() {
		for i := range sequences {
			sequences[i] = encode(b, m, text)
		}
		if _, err := m.Classify(b.Context(), sequences); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*len(sequences))/b.Elapsed().Seconds(), "texts/s")
}
