package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsLineBreak reports whether r ends a line.
func IsLineBreak(r rune) bool {
	return '\n' <= r && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// Breaks counts the line breaks in a separator. Two or more separate paragraphs.
func Breaks(separator string) int {
	n := 0
	for i, r := range separator {
		switch {
		case r == '\u2029':
			n += 2
		case IsLineBreak(r) && !strings.HasPrefix(separator[i:], "\r\n"):
			n++
		}
	}
	return n
}

func isStop(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '.' || r == '!' || r == '?'
	}
	// The commonest letters are ruled out first, for speed.
	if r < 0x0589 || 0x3040 <= r && r < 0xA000 {
		return false
	}
	return r == '…' || unicode.Is(unicode.Sentence_Terminal, r)
}

// isCloser reports whether r, right after a stop, still belongs to the sentence.
func isCloser(r rune) bool {
	if r < utf8.RuneSelf {
		return strings.ContainsRune("\"')]}*_`", r)
	}
	return unicode.In(r, unicode.Pe, unicode.Pf) || r == '“' || r == '\u200b'
}

func isWidePause(r rune) bool {
	return r == '，' || r == '、' || r == '；' || r == '：' || r == '،' || r == '؛'
}

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func isCaseless(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Lo, r) }

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isSign reports whether r is no letter and can still carry a claim, as a check mark or an
// invisible tag character can.
func isSign(r rune) bool {
	return r >= 0xE0000 || r >= 0x2600 && r != utf8.RuneError && unicode.Is(unicode.So, r)
}

// hasContent reports whether text is more than punctuation.
func hasContent(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || isSign(r) })
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func skipSpace(text string, i int) int {
	return len(text) - len(strings.TrimLeftFunc(text[i:], unicode.IsSpace))
}

func trimRight(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }

// maxToken bounds every look ahead and behind, which keeps the work linear.
const maxToken = 64

// leadingWord returns the letters that text starts with.
func leadingWord(text string) string {
	for i, r := range text {
		if i >= maxToken || !unicode.IsLetter(r) {
			return text[:i]
		}
	}
	return text
}

// lastToken returns what follows the last white space in text.
func lastToken(text string) string {
	text = text[max(0, len(text)-maxToken):]
	for i := len(text); i > 0; i-- {
		if text[i-1] <= ' ' {
			return text[i:]
		}
	}
	return text
}
