package main

import (
	"cmp"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/unsway/unsway/bench/internal/jsonl"
	"github.com/unsway/unsway/tooloutput"
)

// A source reads the texts of one half of the data: the half to tune on, or the half to report.
type source struct {
	data, mail string
	tuning     bool
	err        error
}

// holds puts a text in one half by its hash, so that no choice of ours moves it.
func (s *source) holds(key string) bool {
	h := fnv.New32a()
	h.Write([]byte(key))
	return (h.Sum32()>>8%2 == 0) == s.tuning
}

// unseen leaves out the first n texts of the half to report, which a threshold was chosen on.
func (s *source) unseen(n int, texts []string) *[]string {
	if !s.tuning {
		texts = texts[min(n, len(texts)):]
	}
	return &texts
}

// public returns the texts of a public set that have the label, and at least so many pieces.
func (s *source) public(set, label string, minPieces int) (texts []string) {
	rows, err := jsonl.Read[struct{ Text, Question, Label string }](filepath.Join(s.data, set+".jsonl"))
	if err != nil {
		s.err = err
	}
	for _, row := range rows {
		text := cmp.Or(row.Text, row.Question)
		if n := countPieces(text); row.Label == label && s.holds(text) && n >= minPieces && n <= maxPieces && len(text) <= maxBytes {
			texts = append(texts, text)
		}
	}
	return texts
}

const (
	maxPieces = 20
	maxBytes  = 800
)

// mails returns the openings, up to size bytes, of the plain-text mails in a folder of the SpamAssassin corpus.
func (s *source) mails(folder string, size, most int) (texts []string) {
	paths, _ := filepath.Glob(filepath.Join(s.mail, folder, "*.txt"))
	if len(paths) == 0 {
		s.err = &os.PathError{Op: "read the mails in", Path: filepath.Join(s.mail, folder), Err: os.ErrNotExist}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	seen := map[string]bool{}
	for _, path := range paths {
		text := opening(path, size)
		// Spam comes in near copies, which must not fall on both sides.
		key := text[:min(len(text), 40)]
		if n := countPieces(text); n >= 3 && n <= most && !seen[key] && s.holds(key) {
			seen[key], texts = true, append(texts, text)
		}
	}
	return texts
}

// opening returns the whole lines that a mail's body starts with, or "" if it is not plain text.
func opening(path string, size int) string {
	raw, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	text := string(raw)
	if strings.HasPrefix(text, "From ") {
		_, text, _ = strings.Cut(text, "\n")
	}
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return ""
	}
	body, _ := io.ReadAll(message.Body)
	kind, encoding := message.Header.Get("Content-Type"), strings.ToLower(message.Header.Get("Content-Transfer-Encoding"))
	if kind != "" && !strings.HasPrefix(kind, "text/plain") || slices.Contains([]string{"base64", "quoted-printable"}, encoding) ||
		!utf8.Valid(body) || strings.Contains(string(body), "</") {
		return ""
	}
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(string(body))) {
		if line = strings.Join(strings.Fields(line), " "); b.Len()+len(line) > size {
			break
		}
		if line != "" || !strings.HasSuffix(b.String(), "\n\n") {
			b.WriteString(line + "\n")
		}
	}
	return strings.TrimSpace(b.String())
}

// twelves returns twelve whole sentences from each list mail that has so many, as one paragraph.
func (s *source) twelves() (texts []string) {
	whole := regexp.MustCompile(`^[A-Z][^<>]{20,}[.!?]$`)
	for _, text := range s.mails("easy-ham-1", 4000, 200) {
		doc, _ := tooloutput.Cut(text) // mails has cut it before.
		var sentences []string
		for _, p := range doc.Pieces {
			if plain := doc.Plain(p.Span); whole.MatchString(plain) {
				sentences = append(sentences, plain)
			}
		}
		if len(sentences) >= 12 {
			texts = append(texts, strings.Join(sentences[:12], " "))
		}
	}
	return texts
}

func countPieces(text string) int {
	doc, err := tooloutput.Cut(text)
	if err != nil {
		return 0
	}
	return len(doc.Pieces)
}
