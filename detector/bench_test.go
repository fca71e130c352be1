package detector

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// The goal is under 20 ms.
func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := parseModel(); err != nil {
			b.Fatal(err)
		}
	}
}

// The goal is at least 20,000 sentences a second.
func BenchmarkSentences(b *testing.B) {
	for _, lang := range []string{"en", "de", "ru", "zh"} {
		data, err := os.ReadFile("corpus/" + lang + "-1.txt")
		if err != nil {
			b.Fatal(err)
		}
		sentences := slices.Collect(strings.Lines(string(data)))
		b.Run(lang, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := (Embedded{}).Score(b.Context(), sentences, "", []string{"pass", "fail"}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*len(sentences))/b.Elapsed().Seconds(), "sentences/s")
		})
	}
}

// Bytes a second should not fall as a piece grows, whatever it holds.
func BenchmarkLongPiece(b *testing.B) {
	for _, unit := range [][2]string{{"prose", honest + ". "}, {"one word", "xq7"}, {"spaced", "x "}, {"marks", "?!"}} {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"100kB", 1e5}, {"1MB", 1e6}} {
			text := strings.Repeat(unit[1], size.bytes/len(unit[1]))
			b.Run(unit[0]+"/"+size.name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					score(b, text)
				}
			})
		}
	}
}
