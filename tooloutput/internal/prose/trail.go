package prose

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A trail is what stands between a stop and the next space or word: a footnote, an emoji, a colour
// code, an invisible character, stray punctuation. A reader passes over it, so it must not join
// two sentences into one piece.

// escape starts a terminal's control sequence.
const escape = 0x1b

// code matches a mark that is written with letters or digits: a control sequence, a backslash
// escape, an entity or a footnote.
var code = regexp.MustCompile(`^(?:(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))(?:\[[0-9;?]*|\()[A-Za-z]|\\(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[nrt])|&#?\w+;|\[\^?(?:\d+|[a-z])\])`)

// trailEnd returns where the trail that starts at i ends. Digits belong to it only if digits is set.
func (s *splitter) trailEnd(i int, digits bool) int {
	for limit := min(len(s.text), i+maxToken); i < limit; {
		r, size := utf8.DecodeRuneInString(s.text[i:])
		if r == escape || r == '\\' || r == '&' || r == '[' {
			size = max(size, len(code.FindString(s.ahead(i))))
		} else if unicode.IsSpace(r) || unicode.IsLetter(r) || unicode.IsDigit(r) && !digits || r == '<' || i+2 == s.commentEnd || i+3 == s.commentEnd {
			break
		}
		i += size
	}
	return i
}

// trailedStop handles the stops from i to end, which no space follows. It cuts if only
// a trail stands between them and the next word.
func (s *splitter) trailedStop(i, end int) {
	token := lastToken(s.text[s.start:i])
	// In "1.5" and "libc.so.6" the digits are no footnote.
	afterWord := unicode.IsLetter(lastRune(token)) && !strings.ContainsAny(token, "./")
	next := s.trailEnd(end, afterWord)
	if next == end {
		next = s.strayLetterEnd(end, token)
	}
	trail, rest := s.text[end:next], s.text[next:]
	if trail == "" && !strings.HasPrefix(rest, "<") || rest == "" {
		return
	}
	if isVisibleASCII(trail) && (!endsWord(lastRune(token)) || token == "" || !s.endsSentence(i, end, next)) {
		return
	}
	if strings.ContainsFunc(trail, isSign) {
		s.cutNear(end) // it could be a claim of its own
	} else if s.spaceOrEnd(next) {
		s.cutNear(next)
	} else {
		s.cutNear(end + len(strings.TrimRight(trail, `([{"'`)))
	}
}

// endsSentence decides on a trail of plain punctuation, which also follows abbreviations ("etc.,")
// and stands inside addresses and code.
func (s *splitter) endsSentence(i, end, next int) bool {
	rest := s.text[skipSpace(s.text, next):]
	if s.text[end] == ',' {
		// The sentence goes on after `"Stop!", she said` and after "Inc.,".
		if end > i+1 && s.spaceOrEnd(next) && unicode.IsLower(firstRune(rest)) {
			return false
		}
		rest = s.text[end:]
	} else if isDigit(s.text[end]) {
		rest = s.text[end:]
	}
	if s.text[i] == '.' && s.abbreviates(i, rest) {
		return false
	}
	if s.spaceOrEnd(next) || s.text[next] == '<' {
		return true
	}
	following, _, _ := strings.Cut(s.ahead(next), " ")
	return !strings.ContainsAny(following, "/@=(") && !strings.Contains(lastToken(s.text[s.start:i]), "/") && !isDigit(s.text[next-1]) || unicode.IsUpper(firstRune(following)) && leadingWord(following) == following
}

// strayLetterEnd returns the end of a single letter at i that a capitalised word follows, as in
// "done.x Next". If there is none, it returns i.
func (s *splitter) strayLetterEnd(i int, token string) int {
	r, size := utf8.DecodeRuneInString(s.text[i:])
	rest, spaced := strings.CutPrefix(s.text[i+size:], " ")
	if unicode.IsLetter(r) && spaced && unicode.IsUpper(firstRune(rest)) && utf8.RuneCountInString(token) > 2 {
		return i + size
	}
	return i
}

func isVisibleASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
