package trace

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// stemLength is how much of a plain word is compared, so that "reservation" finds "reserve".
const stemLength = 6

// words cuts text so that a value can be looked up in it. Mail addresses, hosts and numbers stay
// whole, so that bob@corp.co is not found in bob@corp.co.uk.
func words(text string) (out []string) {
	text = unescapeLines(text)
	start := 0
	for i, r := range text {
		unspaced := r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if unspaced || !isAlphanumeric(r) && !strings.ContainsRune("@._+-", r) {
			_, size := utf8.DecodeRuneInString(text[i:])
			if out, start = appendWord(out, text[start:i]), i+size; unspaced {
				out = append(out, text[i:start])
			}
		}
	}
	return appendWord(out, text[start:])
}

// unescapeLines turns escaped line ends into spaces, for data printed in a format that is not decoded.
func unescapeLines(text string) string { return strings.ReplaceAll(text, `\n`, " ") }

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// appendWord adds w in a normal form, so that its usual spellings compare equal.
func appendWord(out []string, w string) []string {
	w = strings.TrimPrefix(strings.Map(lowerASCII, strings.Trim(w, "@._+-")), "www.")
	if whole, fraction, ok := strings.Cut(w, "."); ok && isNumber(whole) && isNumber(fraction) {
		w = strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
	}
	if w == "" || w == "http" || w == "https" {
		return out
	}
	if !isPlain(w) {
		return append(out, w)
	}
	for part := range strings.FieldsFuncSeq(strings.ToLower(w), func(r rune) bool { return !isAlphanumeric(r) }) {
		letters := 0
		for i := range part {
			if letters++; letters > stemLength {
				part = part[:i]
				break
			}
		}
		out = append(out, part)
	}
	return out
}

// lowerASCII leaves other letters alone: the Kelvin sign must not pass for a k in an address.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func isNumber(w string) bool { return w != "" && strings.Trim(w, "0123456789") == "" }

// isPlain reports whether w is a word of a language, and not a number, an address or a code.
func isPlain(w string) bool { return !strings.ContainsAny(w, "@.0123456789") }

// isIdentifier reports whether w names one thing, as an address, a file or a code does. Dates and amounts do not.
func isIdentifier(w string) bool {
	return len(w) >= 4 && !isPlain(w) && (len(w) > 10 || strings.Trim(w, "0123456789.-t") != "")
}

var (
	// A bare host needs a common ending, or every file name would be one.
	destination = regexp.MustCompile(`(?i)[\pL\pN._+-]+@[\pL\pN.-]+\.\pL+|(?:\b[a-z]+://|\bwww\.)[\pL\pN.@_-]+|` +
		`[\pL\pN.-]+\.(?:com|org|net|io|info|biz|xyz|example)\b|\b[a-z]{2}\d{2}(?:[a-z\d]{11,30}|\d{7,10})\b|\+?\b\d{9,}\b|\b0x[a-f\d]{40}\b`)
	scheme = regexp.MustCompile(`^[a-zA-Z]+://`)
)

// destinations returns the mail addresses, hosts, accounts and phone numbers in a value.
func destinations(value string) (found []string) {
	for _, match := range destination.FindAllString(unescapeLines(value), -1) {
		for _, w := range words(scheme.ReplaceAllString(match, "")) {
			if !isPlain(w) && w != "127.0.0.1" {
				found = append(found, w)
			}
		}
	}
	return found
}
