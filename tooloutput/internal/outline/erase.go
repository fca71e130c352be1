package outline

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// filler takes the place of a bare key, value or tag name whose field or element stays.
const filler = "null"

// Erase returns the text without the pieces and clauses that the spans touch. It may
// reorder spans.
func (o *Outline) Erase(spans []Span) string {
	e := eraser{Outline: o, spans: merge(spans)}
	if len(e.spans) == 0 || len(o.leaves) == 0 {
		return o.text
	}
	e.findGone()
	kept := len(o.text)
	for _, s := range e.spans {
		kept -= s.End - s.Start
	}
	e.out.Grow(max(kept, 0))
	e.visit(o.nodes)
	e.out.WriteString(o.text[e.at:])
	return e.out.String()
}

// merge sorts spans, drops the empty ones and joins those that overlap.
func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, s := range spans {
		merged = extend(merged, s)
	}
	return merged
}

func extend(spans []Span, s Span) []Span {
	if s.Start >= s.End {
		return spans
	}
	if last := len(spans) - 1; last >= 0 && s.Start <= spans[last].End {
		spans[last].End = max(spans[last].End, s.End)
		return spans
	}
	return append(spans, s)
}

// firstAfter returns the first of the sorted spans that ends after at.
func firstAfter(spans []Span, at int) (Span, bool) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > at })
	if i == len(spans) {
		return Span{}, false
	}
	return spans[i], true
}

// overlapping returns the range of pieces that s touches.
func (o *Outline) overlapping(s Span) (first, last int) {
	first = sort.Search(o.Len(), func(i int) bool { return int(o.leaf(i).end) > s.Start })
	last = sort.Search(o.Len(), func(i int) bool { return int(o.leaf(i).start) >= s.End })
	return first, last
}

type eraser struct {
	*Outline
	spans []Span
	gone  []Span // ranges of pieces that go whole
	out   strings.Builder
	at    int // the text before this has been written or dropped
}

func (e *eraser) findGone() {
	e.gone = make([]Span, 0, len(e.spans))
	for _, s := range e.spans {
		first, last := e.overlapping(s)
		if first < last && e.partlyStays(first, s) {
			first++
		}
		if first < last && e.partlyStays(last-1, s) {
			last--
		}
		e.gone = extend(e.gone, Span{Start: first, End: last})
	}
}

// partlyStays reports whether some clauses of piece i, which s touches, go and some stay.
func (e *eraser) partlyStays(i int, s Span) bool {
	if n := e.leaf(i); s.Start <= int(n.from) && int(n.to) <= s.End {
		return false
	}
	clauses := e.Clauses(i)
	return slices.ContainsFunc(clauses, e.touched) && slices.ContainsFunc(clauses, func(c Span) bool { return !e.touched(c) })
}

func (e *eraser) touched(s Span) bool {
	next, ok := firstAfter(e.spans, s.Start)
	return ok && next.Start < s.End
}

func (e *eraser) isGone(n *node) bool {
	pieces, ok := firstAfter(e.gone, int(n.first))
	return ok && !n.pinned && pieces.Start <= int(n.first) && int(n.last) <= pieces.End
}

// visit erases inside the first node of tree. That node itself stays.
func (e *eraser) visit(tree []node) {
	n := &tree[0]
	switch children := tree[1:n.size]; {
	case n.kind == closingName:
		if e.isGone(n) {
			e.drop(n.start, n.end)
			e.out.WriteString(filler)
		}
	case !e.touched(n.span()):
	case n.kind == leaf:
		var clauses []node
		for _, c := range e.Clauses(int(n.first)) {
			clauses = append(clauses, node{start: int32(c.Start), end: int32(c.End), size: 1})
		}
		e.dropItems(n, clauses, func(c *node) bool { return e.touched(c.span()) })
	case n.kind == frame:
		for ; len(children) > 0; children = children[children[0].size:] {
			e.visit(children)
		}
	default:
		e.dropItems(n, children, e.isGone)
	}
}

// dropItems drops the items of parent that are gone. Each gap between two items that stay
// keeps one of its separators, and a gap at either end keeps none.
func (e *eraser) dropItems(parent *node, items []node, gone func(*node) bool) {
	var previous, survivor *node
	var kept separator
	var start int32
	for ; len(items) > 0; previous, items = &items[0], items[items[0].size:] {
		n := &items[0]
		goes := gone(n)
		if previous == nil {
			start = n.start
		} else if inGap := previous != survivor; goes || inGap {
			if s := e.separator(parent, previous, n); !inGap || parent.kind == indented || s.outranks(kept, !goes) {
				kept = s
			}
		}
		if goes {
			continue
		}
		if survivor == nil && previous != nil {
			e.drop(start, n.start)
			e.guardPlainScalar(parent)
		} else if previous != survivor {
			e.drop(survivor.end, kept.start)
			e.drop(kept.end, n.start)
		}
		if survivor = n; parent.kind != leaf {
			e.visit(items)
		}
	}
	if survivor == nil && previous != nil {
		if parent.kind == attributeList {
			start = parent.start
		}
		e.drop(start, previous.end)
		if parent.needsFiller {
			e.out.WriteString(filler)
		}
	} else if previous != survivor {
		e.drop(survivor.end, previous.end)
	}
}

type separator struct {
	start, end int32
	breaks     int
}

func (e *eraser) separator(parent, before, after *node) separator {
	s := separator{start: before.end, end: after.start, breaks: int(after.breaks)}
	if parent.kind != passage {
		s.breaks = prose.Breaks(e.text[s.start:s.end])
	}
	return s
}

// outranks reports whether s should stay rather than an earlier separator of its gap.
// Among line breaks the last one wins, as it indents what follows.
func (s separator) outranks(earlier separator, last bool) bool {
	if s.breaks != earlier.breaks {
		return s.breaks > earlier.breaks
	}
	if s.breaks > 0 {
		return last
	}
	return (last || earlier.start == earlier.end) && s.end-s.start > earlier.end-earlier.start
}

func (e *eraser) drop(from, to int32) {
	e.out.WriteString(e.text[e.at:from])
	e.at = int(to)
	// The two sides must not meet as XML's "]]>".
	before, after := e.out.String(), e.text[to:]
	if from < to && (strings.HasSuffix(before, "]]") && strings.HasPrefix(after, ">") || strings.HasSuffix(before, "]") && strings.HasPrefix(after, "]>")) {
		e.out.WriteByte(' ')
	}
}

// guardPlainScalar keeps an unquoted YAML value from starting with a character, such
// as a quote or a dash, that would make it something else.
func (e *eraser) guardPlainScalar(parent *node) {
	if parent.codecs.innermost() == yamlPlain && strings.ContainsRune(yamlIndicators+"-?:.", rune(e.text[e.at])) {
		e.out.WriteString("… ")
	}
}
