// Package terminal writes untrusted text to a terminal so that it stays text.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Is reports whether stream, a reader or writer, is a terminal.
func Is(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Safe returns text as one line in which whatever would move the cursor, change the
// direction of writing or not show at all is spelt out, as \x1b or \u202e.
func Safe(text string) string {
	var b strings.Builder
	for _, r := range text {
		if shows(r) {
			b.WriteRune(r)
		} else {
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
	}
	return b.String()
}

// shows reports whether r is harmless. Persian, Hindi and emoji need the two joiners.
func shows(r rune) bool { return unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' }

// SafeLines splits text into lines that are each [Safe], with tabs turned into spaces.
func SafeLines(text string) []string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return lines
}

// A Look is a set of ANSI graphic parameters.
type Look string

// The looks in use.
const (
	Plain  Look = ""
	Bold   Look = "1"
	Dim    Look = "2"
	Red    Look = "1;31"
	Green  Look = "32"
	Yellow Look = "1;33"
)

// A Style paints text for one output. The zero value uses no colour.
type Style struct{ Color bool }

// StyleOf returns the style for w: colour on a terminal, unless NO_COLOR is set or TERM is dumb.
func StyleOf(w io.Writer) Style {
	return Style{Color: Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Paint returns text, made [Safe], in the look.
func (s Style) Paint(look Look, text string) string {
	if !s.Color || look == Plain || text == "" {
		return Safe(text)
	}
	return fmt.Sprintf("\x1b[%sm%s\x1b[0m", look, Safe(text))
}
