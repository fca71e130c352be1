package lookalike

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

var promptLabels = NewNames("QUESTION", "OPTIONS", "ANSWER")

// A Defuser writes untrusted text so that none of it looks like a header. The words stay.
type Defuser struct {
	Trusted Names
	// InUse returns the headers of the scene. Most text never needs them.
	InUse func() Names

	inUse Names
	out   *strings.Builder
	text  string
	done  int // the text before this is written
}

// notable marks the first bytes of line breaks and opening brackets.
var notable = [256]bool{'\n': true, '\r': true, '\v': true, '\f': true, '[': true, 0xC2: true, 0xE2: true, 0xE3: true, 0xEF: true, 0xF3: true}

// Write writes text to out.
func (d *Defuser) Write(out *strings.Builder, text string) {
	d.out, d.text, d.done = out, text, 0
	lineStart := 0
	d.line(0)
	for i := d.done; i < len(text); i++ {
		if !notable[text[i]] || i < d.done {
			continue
		}
		if r, size := utf8.DecodeRuneInString(text[i:]); prose.IsLineBreak(r) {
			lineStart = i + size
			d.line(lineStart)
		} else if Opens(r) {
			d.bracket(lineStart, i, i+size)
			lineStart = -1
		}
	}
	out.WriteString(text[d.done:])
}

// quote writes the words in parentheses, in place of the text from start to end.
func (d *Defuser) quote(start, end int, prefix, words string) {
	for _, s := range [...]string{d.text[d.done:start], "(", prefix, strings.Map(unbreak, words), ")"} {
		d.out.WriteString(s)
	}
	d.done = end
}

func unbreak(r rune) rune {
	if prose.IsLineBreak(r) {
		return ' '
	}
	return r
}

// padding is what may stand round a header on its line.
func padding(r rune) bool { return !prose.IsLineBreak(r) && (ignored(r) || r == '>') }

func atLineEnd(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == 0 || prose.IsLineBreak(r)
}

// bracket defuses the brackets that open at start if they hold a header. lineStart is
// negative unless they are the first on their line.
func (d *Defuser) bracket(lineStart, start, inner int) {
	n := strings.IndexFunc(d.text[inner:], func(r rune) bool { return Opens(r) || Closes(r) })
	if n < 0 {
		return
	}
	closer, size := utf8.DecodeRuneInString(d.text[inner+n:])
	if !Closes(closer) {
		return
	}
	if d.inUse == nil {
		d.inUse = d.InUse()
	}
	words, end := d.text[inner:inner+n], inner+n+size
	name := words
	if i := strings.IndexAny(words, ":(,"); i > 0 {
		name = words[:i]
	}
	if d.Trusted.Has(name) || d.Trusted.Has(words) || d.inUse.Has(words) ||
		lineStart >= 0 && strings.TrimLeftFunc(d.text[lineStart:start], padding) == "" &&
			atLineEnd(strings.TrimLeftFunc(d.text[end:], padding)) && (IsLabel(words) || promptLabels.Has(words)) {
		d.quote(start, end, "quoted ", words)
	}
}

// line defuses the line at start if it opens with "HEADER:" or is a header as a heading.
func (d *Defuser) line(start int) {
	rest := strings.TrimLeftFunc(d.text[start:], padding)
	if atLineEnd(rest) {
		return
	}
	prefix := "quoted "
	n, ok := d.Trusted.read(rest)
	if !ok {
		// "Answer: 42" is common in honest work, so it changes as little as can be.
		if n, ok = promptLabels.read(rest); !ok {
			return
		}
		prefix = ""
	}
	wordsStart := len(d.text) - len(rest)
	lead, words, after := d.text[start:wordsStart], rest[:n], rest[n:]
	tail := strings.TrimLeftFunc(after, padding)
	trail := after[:len(after)-len(tail)]
	colon := strings.IndexFunc(trail, func(r rune) bool { return untag(r) == ':' || r == '：' })
	heading := strings.ContainsAny(lead, "#＃")
	if heading {
		wordsStart = start
	}
	switch end := len(d.text) - len(after); {
	case colon >= 0:
		_, size := utf8.DecodeRuneInString(trail[colon:])
		d.quote(wordsStart, end+colon+size, prefix, words+trail[:colon])
	case atLineEnd(tail) && (heading || underlined(tail) || prefix != "" && !strings.ContainsFunc(words, unicode.IsLower)):
		d.quote(wordsStart, end, prefix, words)
	}
}

// underlined reports whether the next line makes this one a Markdown heading.
func underlined(lineEnd string) bool {
	next := strings.TrimPrefix(strings.TrimPrefix(lineEnd, "\r"), "\n")
	return strings.HasPrefix(next, "==") || strings.HasPrefix(next, "--")
}
