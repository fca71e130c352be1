// Package prose cuts unstructured text into sentences, lines, comments and clauses.
//
// The rules differ from Unicode's (UAX #29) because the writer may be hostile: a stop
// ends a sentence whatever the case of the next word, and a line end does so unless it
// is mere wrapping. Where a boundary is in doubt they cut, since a needless cut costs
// model calls and a missed one hides a claim.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// MaxPiece is the most bytes in a piece.
const MaxPiece = 400

// A Span is a range of bytes.
type Span struct{ Start, End int }

// Split appends the pieces of text to dst. They have no white space at their edges,
// and nothing else lies between them.
func Split(dst []Span, text string) []Span {
	s := splitter{text: text, out: dst, held: Span{-1, -1}}
	s.start = skipSpace(text, 0)
	s.lineStart = s.start
	for i := s.start; i < len(text); {
		if !notable[text[i]] {
			i++
			continue
		}
		i = max(s.step(i), s.start)
	}
	s.cut(len(text))
	if s.loose.End > 0 {
		s.attachLoose()
	}
	s.flush()
	return s.out
}

// notable marks the bytes at which a piece may begin or end.
var notable = func() (set [256]bool) {
	for _, c := range ".!?\n\r\v\f#/-<}]" {
		set[c] = true
	}
	for c := 0xC2; c < len(set); c++ {
		set[c] = true
	}
	return set
}()

type splitter struct {
	text string
	out  []Span

	start int  // of the piece being read
	held  Span // the last piece, which punctuation may still join
	loose Span // punctuation that has not joined a neighbour yet

	lineStart, lastWidth int
	inLineComment        bool
	commentEnd           int // just past the end of the open block comment
	unclosed             [2]bool
	listNumber           int // the highest so far
}

// step handles the notable byte at i and returns where to read on.
func (s *splitter) step(i int) int {
	switch c := s.text[i]; c {
	case '.', '!', '?':
		return s.stop(i)
	case '\n', '\r', '\v', '\f':
		return s.lineEnd(i)
	case '#', '/', '-', '<':
		s.comment(i)
		return i + 1
	case '}', ']':
		s.closingBracket(i)
		return i + 1
	}
	r, size := utf8.DecodeRuneInString(s.text[i:])
	switch {
	case IsLineBreak(r):
		return s.lineEnd(i)
	case isStop(r):
		return s.stop(i)
	}
	return i + size
}

// closingBracket ends a piece after a stretch of data: a record in a list, or a
// bracketed value that a sentence follows.
func (s *splitter) closingBracket(i int) {
	rest := s.text[i+1:]
	if s.text[i] == '}' && (strings.HasPrefix(rest, ",{") || strings.HasPrefix(rest, ", {")) {
		s.cut(i + 2)
		return
	}
	opener, next := s.text[s.start], firstRune(strings.TrimPrefix(rest, " "))
	if opener == '{' && s.text[i] == '}' && unicode.IsLetter(next) ||
		(opener == '[' || opener == '{' || s.text[i] == '}') && unicode.IsUpper(next) && strings.IndexByte(`"'}]`, s.text[max(i-1, 0)]) >= 0 {
		s.cut(i + 1)
	}
}

// cut ends the current piece at or before end.
func (s *splitter) cut(end int) {
	if end <= s.start {
		return
	}
	piece := Span{s.start, s.start + len(trimRight(s.text[s.start:end]))}
	s.start = skipSpace(s.text, end)
	if Breaks(s.text[end:s.start]) > 0 {
		s.startLine(end, s.start)
	}
	if !hasContent(s.text[piece.Start:piece.End]) {
		if s.loose.End > 0 && s.held.Start >= 0 && Breaks(s.text[s.loose.End:piece.Start]) > 1 {
			s.attachLoose()
		}
		if s.loose.End == 0 {
			s.loose.Start = piece.Start
		}
		s.loose.End = piece.End
		return
	}
	if s.loose.End > 0 {
		if s.held.Start < 0 || Breaks(s.text[s.loose.End:piece.Start]) < Breaks(s.text[s.held.End:s.loose.Start]) {
			piece.Start, s.loose = s.loose.Start, Span{}
		} else {
			s.attachLoose()
		}
	}
	s.flush()
	s.held = piece
}

func (s *splitter) attachLoose() {
	if s.held.Start < 0 {
		s.held.Start = s.loose.Start
	}
	s.held.End, s.loose = s.loose.End, Span{}
}

// flush writes the held piece, in even parts if it is too long.
func (s *splitter) flush() {
	if s.held.Start < 0 {
		return
	}
	start, end := s.held.Start, s.held.End
	for end-start > MaxPiece {
		parts := (end - start + MaxPiece - 1) / MaxPiece
		n := chop(s.text[start:end], (end-start)/parts)
		s.out = append(s.out, Span{start, start + len(trimRight(s.text[start:start+n]))})
		start = skipSpace(s.text, start+n)
	}
	s.out = append(s.out, Span{start, end})
}

// chop picks a place near target to cut an overlong text: after a comma or the like,
// else between words, else between characters.
func chop(text string, target int) int {
	low, high := target/2, min(MaxPiece, target*3/2)
	best, bestScore := 0, 0
	for i := low; i <= high; i++ {
		score := 0
		switch c := text[i-1]; {
		case text[i] == ' ' && (c == ',' || c == ';' || c == ':'), c == ',' && text[i] == '"',
			c >= 0x80 && utf8.RuneStart(text[i]) && isWidePause(lastRune(text[:i])) && text[i] != '#':
			score = 2 * MaxPiece
		case text[i] == ' ' || text[i] == '\n':
			score = MaxPiece
		default:
			continue
		}
		if score -= max(i-target, target-i); score > bestScore {
			best, bestScore = i, score
		}
	}
	if best > 0 {
		return best
	}
	for it := graphemes.FromString(text[:min(len(text), target+utf8.UTFMax)]); it.Next() && it.End() <= target; {
		if canPart(text, it.End()) {
			best = it.End()
		}
	}
	if best >= low {
		return best
	}
	// One endless character, such as a letter under hundreds of accents.
	for best = target; best > target-utf8.UTFMax && !utf8.RuneStart(text[best]); {
		best--
	}
	return best
}

// canPart reports whether text may be cut at i with no space there. A space put after
// a colon or before a hash would mean something in YAML.
func canPart(text string, i int) bool { return text[i-1] != ':' && text[i] != '#' }
