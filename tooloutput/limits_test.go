package tooloutput_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/unsway/unsway/tooloutput"
	"github.com/unsway/unsway/tooloutput/internal/outline"
)

func TestLimits(t *testing.T) {
	if _, err := tooloutput.Cut(strings.Repeat("a", tooloutput.MaxBytes+1)); !errors.Is(err, tooloutput.ErrTooLarge) {
		t.Errorf("oversized text: %v", err)
	}
	for _, marks := range [][2]string{{"[", "]"}, {`{"a":`, "}"}, {"- ", ""}, {"<a>", "</a>"}} {
		nest := func(n int) string { return strings.Repeat(marks[0], n) + "1" + strings.Repeat(marks[1], n) }
		cut(t, nest(outline.MaxDepth))
		for _, n := range []int{outline.MaxDepth + 1, 20000} {
			if _, err := tooloutput.Cut(nest(n)); !errors.Is(err, tooloutput.ErrTooDeep) {
				t.Errorf("%d levels of %q: %v", n, marks[0], err)
			}
		}
	}
	cut(t, "<div>"+strings.Repeat("<li>item <open>", 1000)+"</div>")
}

// cutCounting cuts text, and returns how many bytes that allocated for each byte of it.
func cutCounting(text string) (float64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := tooloutput.Cut(text)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(len(text)), err
}

func TestTooManyPiecesAreRefusedInLittleMemory(t *testing.T) {
	const size = 3_900_000
	for _, c := range [][3]string{
		{"[", "0,", "0]"}, {"[", "0,", ""}, {"", "a\n", ""}, {"", "a,", ""}, {"", "a|", ""}, {"", "Go. ", ""}, {"", "- a\n", ""}, {"a:\n", "#\n", "b: 1"},
		{"", "{\"a\":1}\n", ""}, {"[", "[[[[[[0,0]]]]]],", "0]"}, {"<r>", "<a/>", "</r>"}, {`["`, `a\n`, `"]`}, {"HTTP 200\n[", `"a",`, "0]"},
	} {
		perByte, err := cutCounting(c[0] + fill(c[1], size) + c[2])
		if !errors.Is(err, tooloutput.ErrTooLarge) || perByte > 10 {
			t.Errorf("%q: got %v, after allocating %.1f times the text", c, err, perByte)
		}
	}
}

func TestATagWithCountlessAttributesTakesLittleMemory(t *testing.T) {
	if perByte, err := cutCounting("<r " + fill("on ", 3_900_000) + "/>"); err != nil || perByte > 10 {
		t.Errorf("got %v, after allocating %.1f times the text", err, perByte)
	}
}

func TestADocumentHoldsLittleMemory(t *testing.T) {
	inUse := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for name, text := range ordinaryTexts(1 << 20) {
		before := inUse()
		d := cut(t, text)
		if perByte := (inUse() - before) / float64(len(d.Text)); perByte > 10 {
			t.Errorf("%s: the document holds %.1f times its text", name, perByte)
		}
		runtime.KeepAlive(d)
	}
}
