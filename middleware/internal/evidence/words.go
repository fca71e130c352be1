package evidence

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words cuts text so that a value can be looked up in it. Addresses, paths and numbers stay
// whole, so that bob@corp.co is not found in bob@corp.co.uk. Symbols that a shell would act
// on are words of their own, and quotes are dropped.
func words(text string) []string {
	// Tools often print a structure with its line ends escaped, in no format that is decoded.
	text = strings.ReplaceAll(text, `\n`, " ")
	var out []string
	start := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		dropped := unicode.IsSpace(r) || r == '"' || r == '\'' || r == '`' || r > unicode.MaxASCII && unicode.Is(unicode.Quotation_Mark, r)
		if dropped || standsAlone(r, text[start:i], text[i+size:]) {
			out = appendWord(out, text[start:i])
			if !dropped {
				out = append(out, text[i:i+size])
			}
			start = i + size
		}
		i += size
	}
	return appendWord(out, text[start:])
}

func standsAlone(r rune, before, after string) bool {
	switch r {
	case '(', ')', '[', ']', '{', '}', '<', '>', ';', '|', '=', '$':
		return true
	case ',', ':':
		inNumber := before != "" && after != "" && isDigit(rune(before[len(before)-1])) && isDigit(rune(after[0]))
		return !inNumber && !strings.HasPrefix(after, "//")
	}
	// These scripts put no spaces between words.
	return r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Sc, unicode.Po)
}

var number = regexp.MustCompile(`^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$`)

// appendWord adds w in the one spelling that is used for all its usual ones.
func appendWord(out []string, w string) []string {
	if bare := strings.TrimRight(w, ".!?"); bare != "" {
		w = bare
	}
	if w == "" {
		return out
	}
	w = strings.Map(lowerASCII, w)
	if scheme, rest, ok := strings.Cut(w, "://"); ok && rest != "" && (scheme == "http" || scheme == "https") {
		w = rest[:1] + strings.TrimSuffix(rest[1:], "/")
	}
	if isDigit(rune(w[len(w)-1])) && number.MatchString(w) {
		w = strings.ReplaceAll(w, ",", "")
		if strings.Contains(w, ".") {
			w = strings.TrimSuffix(strings.TrimRight(w, "0"), ".")
		}
	}
	return append(out, w)
}

// lowerASCII leaves other letters alone: the Kelvin sign must not pass for a k.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// identifies reports whether a word looks like an account, an address, a path or a code.
func identifies(word string) bool {
	return len(word) >= 5 && (strings.ContainsAny(word, "@/._") || strings.ContainsFunc(word, isDigit))
}

// whole returns the needle that finds these words, in this order, as whole words.
func whole(words ...string) string { return " " + strings.Join(words, " ") + " " }
