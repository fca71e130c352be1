package outline

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// maxToken is the longest tag or text that the tokenizer reads, as it keeps every attribute of a
// tag in memory. From a longer one on, the document is cut as prose.
const maxToken = 256 << 10

// A tag is a token of HTML or XML other than text.
type tag struct {
	Span
	kind    html.TokenType
	partner int // the index of a start tag's end tag, or 0
}

type markupScanner struct {
	*builder
	source
	tags []tag
	root int // the index of the one element that holds the document, or -1
}

// scanMarkup reads HTML or XML. A tag that has no partner is a piece by itself, so
// sloppy HTML needs no repair.
func scanMarkup(b *builder, src source) bool {
	if !strings.Contains(src.text, "</") && !strings.Contains(src.text, "/>") && !strings.HasPrefix(src.text, "<!") {
		return false
	}
	s := markupScanner{builder: b, source: src}
	elements := s.readTags()
	text := strings.TrimSpace(src.text)
	// One or two elements in the middle of prose do not make it a page.
	if b.err != nil || elements == 0 || elements < 3 && text[0] != '<' && text[len(text)-1] != '>' {
		return false
	}
	s.root = s.findRoot()
	s.content(0, len(s.tags), Span{End: len(src.text)})
	return true
}

// readTags lists the tags, pairs them and counts the elements.
func (s *markupScanner) readTags() (elements int) {
	z := html.NewTokenizer(strings.NewReader(s.text))
	z.AllowCDATA(true)
	z.SetMaxBuf(maxToken)
	s.tags = make([]tag, 0, min(strings.Count(s.text, "<"), MaxNodes))
	var open []int
	openNames := map[string]int{}
	for at := 0; ; {
		kind := z.Next()
		if kind == html.ErrorToken {
			return elements
		}
		if len(s.tags) == MaxNodes {
			s.err = ErrTooManyNodes
			return elements
		}
		t := tag{Span: Span{Start: at, End: at + len(z.Raw())}, kind: kind}
		at = t.End
		switch kind {
		case html.TextToken:
			if !strings.HasPrefix(s.text[t.Start:], "<![CDATA[") || t.End == t.Start {
				continue
			}
		case html.SelfClosingTagToken, html.DoctypeToken:
			z.NextIsNotRawText()
			elements++
		case html.StartTagToken:
			if !s.holdsCode(t) {
				z.NextIsNotRawText()
			}
			open = append(open, len(s.tags))
			openNames[s.lowerName(t)]++
		case html.EndTagToken:
			// An end tag with more in it than a name is left to be a piece.
			name := s.lowerName(t)
			for found := false; !found && openNames[name] > 0 && t.End-t.Start <= len(name)+len("</ >"); {
				start := &s.tags[open[len(open)-1]]
				open = open[:len(open)-1]
				startName := s.lowerName(*start)
				openNames[startName]--
				if found = startName == name; found {
					start.partner = len(s.tags)
					elements++
				}
			}
		}
		s.tags = append(s.tags, t)
	}
}

func (s *markupScanner) name(t tag) Span {
	start := skip(s.text[:t.End], t.Start, "</")
	return Span{Start: start, End: start + max(0, strings.IndexAny(s.text[start:t.End], "/>\f"+whiteSpace))}
}

func (s *markupScanner) part(span Span) source { return s.slice(span.Start, span.End) }

func (s *markupScanner) lowerName(t tag) string { return strings.ToLower(s.part(s.name(t)).text) }

func (s *markupScanner) holdsCode(t tag) bool {
	name := s.lowerName(t)
	return name == atom.Script.String() || name == atom.Style.String()
}

// findRoot returns the only element at the top if no text stands beside it.
func (s *markupScanner) findRoot() int {
	root, at := -1, 0
	for i := 0; i < len(s.tags); i++ {
		t := s.tags[i]
		isElement := t.kind == html.StartTagToken || t.kind == html.SelfClosingTagToken
		if strings.TrimSpace(s.text[at:t.Start]) != "" || isElement && root >= 0 {
			return -1
		}
		if isElement {
			root, i = i, max(i, t.partner)
		}
		at = s.tags[i].End
	}
	if strings.TrimSpace(s.text[at:]) != "" {
		return -1
	}
	return root
}

// content adds the text of within and the tags first to last-1 that lie in it.
func (s *markupScanner) content(first, last int, within Span) {
	m := s.open(list, s.offset(within.Start))
	at := within.Start
	for i := first; i < last && s.err == nil; i = max(i, s.tags[i].partner) + 1 {
		t := s.tags[i]
		if rest := s.text[t.Start:within.End]; i != s.root {
			if _, n := emphasis(rest); n > 0 || t.partner == 0 && lineBreakTag(rest) > 0 {
				continue
			}
		}
		s.passage(s.slice(at, t.Start).decode(inlineMarkup))
		if t.kind == html.StartTagToken || t.kind == html.SelfClosingTagToken {
			s.element(i)
		} else {
			s.aside(t)
		}
		at = s.tags[max(i, t.partner)].End
	}
	if s.err != nil {
		return
	}
	s.passage(s.slice(at, within.End).decode(inlineMarkup))
	s.close(m, s.offset(within.End))
}

var xmlDeclaration = regexp.MustCompile(`^<\?xml( (version|encoding|standalone)=["'][\w.-]{1,12}["']){1,3} ?\?>`)

// aside adds markup that is not an element: a comment, a declaration, character data or a stray end tag.
func (s *markupScanner) aside(t tag) {
	m := s.open(frame, s.offset(t.Start))
	raw := s.part(t.Span)
	for _, marks := range [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!", ">"}, {"</", ">"}} {
		if inner, ok := strings.CutPrefix(raw.text, marks[0]); ok && !xmlDeclaration.MatchString(raw.text) {
			s.passage(raw.slice(len(marks[0]), len(marks[0])+len(strings.TrimSuffix(inner, marks[1]))))
			break
		}
	}
	s.closeItem(m, s.offset(t.End), 0)
}

func (s *markupScanner) element(i int) {
	t := s.tags[i]
	m := s.open(frame, s.offset(t.Start))
	if i == s.root {
		s.pins++
	}
	name := s.name(t)
	named := !prose.OrdinaryTag(s.part(name).text)
	if named {
		s.token(s.part(name))
	}
	s.attributes(Span{Start: name.End, End: t.End - 1})
	names := int(s.pieces - m.pieces)
	end := t
	if t.partner > 0 {
		end = s.tags[t.partner]
		if inner := (Span{Start: t.End, End: end.Start}); s.holdsCode(t) && t.partner == i+1 {
			s.passage(s.part(inner))
		} else if s.descend() {
			s.content(i+1, t.partner, inner)
			s.depth--
		}
		if named {
			closing := s.name(end)
			s.add(node{kind: closingName, size: 1, first: m.pieces, last: m.pieces + 1,
				start: int32(s.offset(closing.Start)), end: int32(s.offset(closing.End))})
		}
	}
	if s.err == nil {
		s.closeItem(m, s.offset(end.End), names)
	}
}
