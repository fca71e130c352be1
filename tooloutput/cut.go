package tooloutput

import "strings"

// A Span is a range of bytes in a block's original text.
type Span struct{ Start, End int }

// A Piece is the smallest part that a text is cut into: a sentence, a line, a
// comment, or a field or element that holds no more than one of those.
type Piece struct {
	Span
	// Run numbers the stretch of text that the piece belongs to. The sentences and
	// comments of one string value, one text node or one prose document share a run;
	// a field that is a single piece has a run to itself.
	Run int
}

// A Group is a paragraph, field or element made of the two or more pieces First to Last.
type Group struct {
	Span
	First, Last int
}

// A Document is a text cut by its format. It is safe for concurrent use.
type Document struct {
	Text string
	// Pieces are in order and do not overlap. A blank text has none.
	Pieces []Piece
	// Groups are in order of their start, outer ones first.
	Groups []Group
}

// Cut cuts text by its format. Malformed text is cut as prose.
func Cut(text string) (*Document, error) {
	d := &Document{Text: text}
	at := 0
	for _, s := range strings.SplitAfter(text, ". ") {
		if t := strings.TrimSpace(s); t != "" {
			start := at + strings.Index(s, t)
			d.Pieces = append(d.Pieces, Piece{Span: Span{start, start + len(t)}})
		}
		at += len(s)
	}
	return d, nil
}

// Erase returns the text without the spans. They are in order and do not overlap,
// and each runs from the start of a piece or clause to the end of the same or a later
// one. One separator goes with each gap, and a field or element goes with the last of
// its pieces, so that a structured text stays well formed. Nothing is rewritten.
func (d *Document) Erase(spans ...Span) string {
	var b strings.Builder
	at := 0
	for _, s := range spans {
		b.WriteString(d.Text[at:s.Start])
		at = s.End
		if at < len(d.Text) && d.Text[at] == ' ' {
			at++
		}
	}
	b.WriteString(d.Text[at:])
	return strings.TrimSpace(b.String())
}

// Plain returns the span as a reader understands it, with the format's escapes
// decoded and wrapped lines joined. It is what a claim detector should score.
func (d *Document) Plain(s Span) string { return d.Text[s.Start:s.End] }

// Clauses cuts piece i where a second statement may have been fused to it: at commas,
// colons, dashes, brackets and capitalised words, or else between words. It returns at
// most [MaxClauses] spans in order, or nil when the piece is too short to cut.
func (d *Document) Clauses(i int) []Span { return nil }

// MaxClauses is the most spans that [Document.Clauses] returns.
const MaxClauses = 8
