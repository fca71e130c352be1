package outline

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// bareTag reads a short tag with no attributes. It returns its length, or 0.
func bareTag(text string) (name atom.Atom, n int) {
	end := strings.IndexByte(text[:min(len(text), len("<strong>"))], '>')
	if end < 0 || text[0] != '<' {
		return 0, 0
	}
	return atom.Lookup([]byte(strings.ToLower(strings.TrimRight(text[1:end], " /")))), end + 1
}

// lineBreakTag returns the length of the tag that text starts with if all it does is
// start a line, or 0.
func lineBreakTag(text string) int {
	switch name, n := bareTag(text); name {
	case atom.Br, atom.Hr, atom.P, atom.Li, atom.Tr, atom.Td, atom.Th, atom.Dt, atom.Dd:
		return n
	}
	return 0
}

// emphasis reads an element such as <b>two words</b>, which is part of the sentence
// round it. It returns its words and its length, or 0.
func emphasis(text string) (words string, n int) {
	const longest = 100
	name, open := bareTag(text)
	if !prose.IsEmphasis(name.String()) {
		return "", 0
	}
	inner, _, _ := strings.Cut(text[open:min(len(text), open+longest)], "<")
	closing := "</" + text[1:open]
	words = html.UnescapeString(inner)
	rest, closed := strings.CutPrefix(text[open+len(inner):], closing)
	if !closed || text[open-2] == '/' || words != strings.TrimSpace(words) {
		return "", 0
	}
	pieces := 0
	prose.Split(words, func(Span) bool { pieces++; return true })
	// Two such elements side by side are fields, and no part of a sentence.
	if next, _ := bareTag(strings.TrimPrefix(rest, " ")); pieces != 1 || prose.IsEmphasis(next.String()) {
		return "", 0
	}
	return words, len(text) - len(rest)
}

func (d *decoder) tag(rest string) {
	if name, n := bareTag(rest); name == atom.Br {
		d.replace(n, "\n")
	} else if lineBreakTag(rest) > 0 {
		d.replace(n, "\n\n") // a single line break could pass for wrapping
	} else if words, n := emphasis(rest); n > 0 {
		d.replaceWhole(n, words)
	} else {
		d.copy(1)
	}
}

func (d *decoder) entity(rest string) {
	const longest = 34
	n := strings.IndexByte(rest[:min(len(rest), longest)], ';') + 1
	if n == 0 || strings.ContainsAny(rest[1:n], "&<"+whiteSpace) {
		d.copy(1)
		return
	}
	d.replaceWhole(n, html.UnescapeString(rest[:n]))
}

// replaceWhole is replace for text that must not be cut inside.
func (d *decoder) replaceWhole(n int, text string) {
	d.replace(n, text)
	for i := 1; i < len(text); i++ {
		d.offsets[len(d.offsets)-i] = uncuttable
	}
}
