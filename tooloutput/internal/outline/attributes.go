package outline

import (
	"strings"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// attributes adds the attributes in a start tag, each as a field. A row of those that hold only
// ordinary names and numbers, such as width="1" height="1", is one piece.
func (s *markupScanner) attributes(within Span) {
	text := s.text[:within.End]
	var row Span
	m := s.open(attributeList, s.offset(within.Start))
	flush := func() {
		if row.End > row.Start {
			s.atom(s.part(row).decode(entities))
		}
		row = Span{}
	}
	for at := skip(text, within.Start, "/"+whiteSpace); at < len(text) && s.err == nil; at = skip(text, at, "/"+whiteSpace) {
		whole, name, value := readAttribute(text, at)
		at = whole.End
		if !prose.OrdinaryTag(s.part(name).text) || !prose.Ordinary(s.part(value).text) {
			flush()
			s.attribute(whole, name, value)
			continue
		}
		if whole.End-row.Start > prose.MaxPiece {
			flush()
		}
		if row.End == 0 {
			row.Start = whole.Start
		}
		row.End = whole.End
	}
	flush()
	s.close(m, s.offset(within.End))
}

func (s *markupScanner) attribute(whole, name, value Span) {
	m := s.open(frame, s.offset(whole.Start))
	names := 0
	if !prose.OrdinaryTag(s.part(name).text) {
		s.token(s.part(name))
		names = 1
	}
	if words := s.part(value).decode(entities); value.End < whole.End || value.Start == value.End {
		s.passage(words)
	} else {
		s.token(words) // it has no quotes, so it cannot be left empty
	}
	s.closeItem(m, s.offset(whole.End), names)
}

// readAttribute reads the attribute at start. The value comes without its quotes.
func readAttribute(text string, start int) (whole, name, value Span) {
	until := func(from int, set string) int {
		if n := strings.IndexAny(text[from:], set); n >= 0 {
			return from + n
		}
		return len(text)
	}
	name = Span{Start: start, End: until(start+1, "=/"+whiteSpace)}
	at := skip(text, name.End, whiteSpace)
	if at == len(text) || text[at] != '=' {
		return name, name, Span{Start: name.End, End: name.End}
	}
	at = skip(text, at+1, whiteSpace)
	if at == len(text) || text[at] != '"' && text[at] != '\'' {
		value = Span{Start: at, End: until(at, whiteSpace)}
		return Span{Start: start, End: value.End}, name, value
	}
	value = Span{Start: at + 1, End: until(at+1, text[at:at+1])}
	return Span{Start: start, End: min(len(text), value.End+1)}, name, value
}
