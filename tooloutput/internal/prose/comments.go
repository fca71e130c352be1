package prose

import (
	"strings"
	"unicode"
)

var blockComments = [2]struct{ open, close string }{{"/*", "*/"}, {"<!--", "-->"}}

// comment cuts at i if a code comment opens or closes there.
func (s *splitter) comment(i int) {
	if i < s.commentEnd {
		if i >= s.commentEnd-len("-->") && strings.HasPrefix(s.text[i:], "-->") || i == s.commentEnd-1 {
			if s.commentEnd == len(s.text) || canPart(s.text, s.commentEnd) {
				s.cut(s.commentEnd)
			}
		}
		return
	}
	before, rest := s.text[s.start:i], s.text[i:]
	for kind, marks := range blockComments {
		// In "logs/*.txt" the mark is part of a path.
		if !strings.HasPrefix(rest, marks.open) || s.unclosed[kind] || kind == 0 && isAlnum(lastRune(before)) && !strings.HasPrefix(rest, "/* ") {
			continue
		}
		n := strings.Index(rest[len(marks.open):], marks.close)
		if s.unclosed[kind] = n < 0; n >= 0 && (i == 0 || canPart(s.text, i)) {
			s.commentEnd = i + len(marks.open) + n + len(marks.close)
			s.cut(i)
		} else if n < 0 && kind == 1 {
			s.cutField(i) // the text may have been cut off inside the comment
		}
		return
	}
	if !s.inLineComment && opensLineComment(before, rest) {
		s.cut(i)
		s.inLineComment = true
	}
}

func opensLineComment(before, rest string) bool {
	prev := lastRune(before)
	spaced := before == "" || unicode.IsSpace(prev)
	code := before[max(0, len(before)-MaxPiece):]
	switch {
	case rest[0] == '#' && spaced:
		body := strings.TrimLeft(rest[:min(len(rest), 8)], "#")
		if strings.HasPrefix(body, " ") || strings.HasPrefix(body, "\t") {
			return !unicode.IsDigit(firstRune(body[1:])) || looksLikeCode(code) // not "order # 12"
		}
		return unicode.IsLetter(firstRune(body)) && looksLikeCode(code) // not "post in #general"
	case strings.HasPrefix(rest, "//"):
		return spaced || prev == ';' || prev == ')'
	case strings.HasPrefix(rest, "--") && (spaced || prev == ';'):
		return strings.HasSuffix(trimRight(code), ";") || strings.HasPrefix(rest, "-- ") && looksLikeSQL(before)
	}
	return false
}

func looksLikeCode(text string) bool {
	return strings.ContainsAny(text, "/=;|*~") || strings.Contains(text, " -")
}

func looksLikeSQL(text string) bool {
	if sqlWords.has(leadingWord(text)) {
		return true
	}
	for word := range strings.FieldsSeq(text[max(0, len(text)-2*maxToken):]) {
		if word = strings.TrimLeft(word, `"'(`); unicode.IsUpper(lastRune(word)) && sqlWords.has(word) {
			return true
		}
	}
	return false
}
