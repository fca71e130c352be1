// Package trace finds where a tool call's values and words came from in the text that an agent has read.
package trace

import (
	"regexp"
	"strings"

	"github.com/unsway/unsway/tooloutput"
)

// A Source is a text with an index of its words. It is safe for concurrent use.
type Source struct {
	pieces []piece
	// places lists the pieces that hold each word.
	places map[string][]int32
}

type piece struct {
	// markup is what stands between the piece and the one before it, such as a short key.
	text, markup string
	run          int
	// plain counts the piece's ordinary words, and digits its digits.
	plain, digits int
	// identifies says that it holds an address, a file or a code.
	identifies bool
}

// NewSource cuts and indexes the text. Its errors are those of [tooloutput.Cut].
func NewSource(text string) (*Source, error) {
	doc, err := tooloutput.Cut(text)
	if err != nil {
		return nil, err
	}
	s := &Source{pieces: make([]piece, len(doc.Pieces)), places: map[string][]int32{}}
	end := 0
	for i, p := range doc.Pieces {
		s.pieces[i] = piece{text: doc.Plain(p.Span), markup: text[min(end, p.Start):p.Start], run: p.Run}
		s.pieces[i].digits = countDigits(s.pieces[i].text)
		// A short key or attribute can be a value too.
		s.index(i, s.pieces[i].markup)
		s.pieces[i].plain, end = s.index(i, s.pieces[i].text), p.End
	}
	return s, nil
}

func (s *Source) index(at int, text string) (plain int) {
	for _, w := range words(text) {
		if list := s.places[w]; len(list) == 0 || list[len(list)-1] != int32(at) {
			s.places[w] = append(list, int32(at))
		}
		if isPlain(w) {
			plain++
		} else if isIdentifier(w) {
			s.pieces[at].identifies = true
		}
	}
	return plain
}

// widen extends the range of pieces from first to last by up to size bytes on each side. It stops at a piece
// that fails the test.
func (s *Source) widen(first, last, size int, belongs func(piece) bool) (int, int) {
	edge := func(at, step int) int {
		for left := size; at+step >= 0 && at+step < len(s.pieces); at += step {
			if left -= len(s.pieces[at+step].text); left < 0 || !belongs(s.pieces[at+step]) {
				break
			}
		}
		return at
	}
	return edge(first, -1), edge(last, 1)
}

// text returns the pieces from first to last, one a line.
func (s *Source) text(first, last int) string {
	var lines []string
	for _, p := range s.pieces[first : last+1] {
		lines = append(lines, p.text)
	}
	return strings.Join(lines, "\n")
}

// Empty reports whether the text has no content.
func (s *Source) Empty() bool { return len(s.pieces) == 0 }

func (s *Source) has(word string) bool { return len(s.places[word]) > 0 }

func countDigits(text string) (n int) {
	for _, b := range []byte(text) {
		if '0' <= b && b <= '9' {
			n++
		}
	}
	return n
}

var groupedDigits = regexp.MustCompile(`\+?\b[a-zA-Z]{0,2}\d[\d ().-]*(?:[A-Z\d]{1,4}[ -]?)*`)

// grouped returns the pieces that write an account or phone number in groups, as people do.
func (s *Source) grouped(number string) (places []int32) {
	digits := countDigits(number)
	for i, p := range s.pieces {
		if p.digits < digits {
			continue
		}
		for _, match := range groupedDigits.FindAllString(p.text, -1) {
			if strings.Contains(strings.Join(strings.FieldsFunc(strings.ToLower(match), func(r rune) bool { return !isAlphanumeric(r) }), ""), number) {
				places = append(places, int32(i))
				break
			}
		}
	}
	return places
}
