// Package outline finds the parts of a text that can be erased, and erases them.
//
// Each format's scanner describes the text as a tree of byte ranges whose leaves are
// the pieces. Erasing knows the tree and no format.
package outline

import (
	"errors"
	"strings"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

const (
	// MaxDepth is the deepest nesting of lists, objects and elements.
	MaxDepth = 256
	// MaxNodes is the most pieces in a text, together with the fields and lists that hold them.
	MaxNodes = 400_000
)

var (
	// ErrTooDeep means that a text nests deeper than [MaxDepth].
	ErrTooDeep = errors.New("text is nested too deeply")
	// ErrTooManyNodes means that a text has more than [MaxNodes] parts.
	ErrTooManyNodes = errors.New("text has too many parts")
)

// A Span is a range of bytes.
type Span = prose.Span

type kind uint8

const (
	// A leaf is a piece.
	leaf kind = iota
	// A list has items, each of which goes together with one separator.
	list
	// A passage is a list of sentences.
	passage
	// An indented list is a YAML block. The white space before an item is its indentation.
	indented
	// An attributeList is a tag's attributes. When all are erased, the space before them goes too.
	attributeList
	// A frame has slots, such as a key and a value, which are emptied but stay.
	frame
	// A closingName is the name in a closing tag. It is erased with the name in the opening tag.
	closingName
)

// A node is one part of the text. Nodes are stored in preorder.
type node struct {
	start, end  int32
	from, to    int32 // a leaf's own words, without its keys and quotes
	size        int32 // nodes in the subtree, this one included
	first, last int32 // the pieces first to last-1 lie inside
	codecs      codecs
	kind        kind
	breaks      uint8 // line breaks before a sentence
	item        bool  // a field, element or record, and so a group
	pinned      bool  // stays even if all its pieces are erased
	needsFiller bool  // gets "null" if all its pieces are erased
	atomic      bool  // a leaf that has no clauses
}

// An Outline is a text with its parts. It is safe for concurrent use.
type Outline struct {
	text   string
	nodes  []node
	leaves []int32
}

// New cuts text, which is shorter than 2 GiB, by its format.
func New(text string) (Outline, error) {
	b := newBuilder(text)
	body := strings.TrimPrefix(text, "\ufeff")
	b.document(source{text: body, base: len(text) - len(body)})
	if b.err != nil {
		return Outline{}, b.err
	}
	o := Outline{text: text, nodes: b.nodes, leaves: make([]int32, 0, b.pieces)}
	for i := range o.nodes {
		if o.nodes[i].kind == leaf {
			o.leaves = append(o.leaves, int32(i))
		}
	}
	return o, nil
}

// MaxGroups returns an upper bound for the number of groups.
func (o *Outline) MaxGroups() (n int) {
	for i := range o.nodes {
		if node := &o.nodes[i]; node.item || node.kind == passage || node.breaks > 1 {
			n++
		}
	}
	return n
}

// Len returns the number of pieces.
func (o *Outline) Len() int { return len(o.leaves) }

func (o *Outline) leaf(i int) *node { return &o.nodes[o.leaves[i]] }

func (n *node) span() Span { return Span{Start: int(n.start), End: int(n.end)} }

// Walk reports every piece, with its run, and every group of two or more pieces, in order.
func (o *Outline) Walk(piece func(s Span, run int), group func(s Span, first, last int)) {
	run, passageEnd := -1, 0
	var previous node
	report := func(n node) {
		if n.last-n.first > 1 && (n.first != previous.first || n.last != previous.last) {
			group(n.span(), int(n.first), int(n.last)-1)
			previous = n
		}
	}
	for i := range o.nodes {
		switch n := &o.nodes[i]; {
		case n.kind == leaf:
			if i >= passageEnd {
				run++
			}
			piece(n.span(), run)
		case n.item:
			report(*n)
		}
		if n := &o.nodes[i]; n.kind == passage {
			run, passageEnd = run+1, i+int(n.size)
			paragraphs(o.nodes[i+1:passageEnd], report)
		}
	}
}

func paragraphs(sentences []node, report func(node)) {
	paragraph := sentences[0]
	for _, s := range sentences[1:] {
		if s.breaks > 1 {
			report(paragraph)
			paragraph = s
		}
		paragraph.end, paragraph.last = s.end, s.last
	}
	report(paragraph)
}

// Clauses cuts the words of piece i into clauses, or returns nil.
func (o *Outline) Clauses(i int) []Span {
	n := o.leaf(i)
	if n.atomic {
		return nil
	}
	src := o.words(n, int(n.from), int(n.to))
	clauses := src.joinUncuttable(prose.Clauses(src.text))
	if len(clauses) < 2 {
		return nil
	}
	for k, c := range clauses {
		clauses[k] = Span{Start: src.offset(c.Start), End: src.offset(c.End)}
	}
	return clauses
}

// words decodes a part of a leaf's words.
func (o *Outline) words(n *node, from, to int) source {
	return n.codecs.apply(source{text: o.text[from:to], base: from})
}
