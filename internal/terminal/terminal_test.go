package terminal

import (
	"slices"
	"testing"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"Grüße, 世界 \"a\\b\" می\u200cروم": "Grüße, 世界 \"a\\b\" می\u200cروم",
		"\x1b]0;title\a\x1b[2J":          `\x1b]0;title\a\x1b[2J`,
		"a\rb\nc\bd\u009b":               `a\rb\nc\bd\u009b`,
		"\u202e\u200b\u2028\U000e0041":   `\u202e\u200b\u2028\U000e0041`,
		"\x9b2J":                         "\ufffd2J",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
	if got := SafeLines("a\r\n\tb\rc"); !slices.Equal(got, []string{"a", `    b\rc`}) {
		t.Errorf("SafeLines = %q", got)
	}
}

func TestPaintedTextCannotEndItsLook(t *testing.T) {
	if got := (Style{Color: true}).Paint(Bold, "\x1b[0m"); got != "\x1b[1m\\x1b[0m\x1b[0m" {
		t.Errorf("with colour: %q", got)
	}
	if got := StyleOf(t.Output()).Paint(Bold, "a\x1b"); got != `a\x1b` {
		t.Errorf("off a terminal: %q", got)
	}
}
