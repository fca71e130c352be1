package outline

import "strings"

// Plain returns a part of the text with escapes decoded and white space made single spaces.
func (o *Outline) Plain(s Span) string {
	s = Span{Start: max(s.Start, 0), End: min(s.End, len(o.text))}
	if s.Start >= s.End {
		return ""
	}
	var b strings.Builder
	at := s.Start
	first, last := o.overlapping(s)
	for i := first; i < last; i++ {
		n := o.leaf(i)
		if from, to := max(at, int(n.from)), min(s.End, int(n.to)); from < to {
			b.WriteString(plainFrame(o.text[at:from]))
			b.WriteString(o.words(n, from, to).text)
			at = to
		}
	}
	b.WriteString(plainFrame(o.text[at:s.End]))
	return strings.Join(strings.Fields(b.String()), " ")
}

// plainFrame decodes the keys, tags and separators round a piece's words. They can be
// of several formats at once, so it undoes whatever escapes it finds.
func plainFrame(text string) string {
	for i := 0; i <= maxEmbedding && strings.ContainsAny(text, `\&`); i++ {
		text = source{text: text}.decode(backslashed).decode(entities).text
	}
	return text
}
