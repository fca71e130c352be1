package outline

import (
	"strings"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// attributes adds the attributes in a start tag. One whose value reads as a sentence is
// a field. The others are one piece for each row of them, if they may carry a claim or
// always is set; it returns the number of those pieces that need not stand alone.
func (s *markupScanner) attributes(within Span, always bool) (labels int) {
	text := s.text[:within.End]
	var row Span
	m := s.open(attributeList, s.offset(within.Start))
	flush := func() {
		if row.End > row.Start {
			s.atom(s.part(row).decode(entities))
			labels++
		}
		row = Span{}
	}
	for at := skip(text, within.Start, "/"+whiteSpace); at < len(text); at = skip(text, at, "/"+whiteSpace) {
		whole, name, value := readAttribute(text, at)
		at = whole.End
		if words := s.part(value).decode(entities); strings.Count(words.text, " ") >= 2 || prose.Words(words.text) >= 12 {
			flush()
			field := s.open(frame, s.offset(whole.Start))
			long := mayCarryClaim(s.part(name).text)
			if s.passage(words); long && s.pieces-field.pieces > 1 {
				// A long name cannot be left behind, so the attribute goes whole.
				s.undo(field)
				s.atom(s.part(whole).decode(entities))
				continue
			}
			s.closeItem(field, s.offset(whole.End), 0)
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
	if always || s.pieces > m.pieces || mayCarryClaim(text[row.Start:row.End]) {
		flush()
	}
	s.close(m, s.offset(within.End))
	if within.End-within.Start > prose.MaxPiece {
		return 0
	}
	return labels
}

// readAttribute reads the attribute at start. An unquoted value is not returned, as it
// has no sentences.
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
		return name, name, value
	}
	at = skip(text, at+1, whiteSpace)
	if at == len(text) || text[at] != '"' && text[at] != '\'' {
		return Span{Start: start, End: until(at, whiteSpace)}, name, value
	}
	value = Span{Start: at + 1, End: until(at+1, text[at:at+1])}
	return Span{Start: start, End: min(len(text), value.End+1)}, name, value
}
