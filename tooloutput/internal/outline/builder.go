package outline

import (
	"math"
	"strings"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// maxEmbedding is how often a document may sit in a string of another. Deeper ones are
// cut as prose.
const maxEmbedding = 4

// A builder collects the nodes that the scanners find.
type builder struct {
	nodes   []node
	pieces  int32
	pins    int // pinned nodes so far
	depth   int
	tooDeep bool
	scratch []Span
}

// A mark is the builder's state where a node opened.
type mark struct {
	index       int
	pieces      int32
	pins, depth int
}

func (b *builder) mark() mark { return mark{len(b.nodes), b.pieces, b.pins, b.depth} }

// undo forgets everything since m.
func (b *builder) undo(m mark) {
	b.nodes, b.pieces, b.pins, b.depth = b.nodes[:m.index], m.pieces, m.pins, m.depth
}

// attempt runs a scanner, and leaves no trace if the text is not in its format.
func (b *builder) attempt(scan func(*builder, source) bool, src source) bool {
	m := b.mark()
	if scan(b, src) || b.tooDeep {
		return true
	}
	b.undo(m)
	return false
}

func (b *builder) document(src source) {
	tagged := strings.HasPrefix(strings.TrimSpace(src.text), "<")
	if b.attempt(scanJSON, src) || b.attempt(scanYAML, src) || tagged && b.attempt(scanMarkup, src) ||
		b.attempt(scanMixed, src) || !tagged && b.attempt(scanMarkup, src) {
		return
	}
	b.passage(src)
}

// descend counts one more level of nesting, and reports whether it is within the limit.
func (b *builder) descend() bool {
	b.depth++
	b.tooDeep = b.tooDeep || b.depth > MaxDepth
	return !b.tooDeep
}

func (b *builder) open(k kind, start int) mark {
	m := b.mark()
	b.nodes = append(b.nodes, node{kind: k, start: int32(start), first: b.pieces})
	return m
}

// close ends the node opened at m, and drops it if it has no piece.
func (b *builder) close(m mark, end int) {
	if b.pieces == m.pieces && b.pins == m.pins {
		b.nodes = b.nodes[:m.index]
		return
	}
	n := &b.nodes[m.index]
	n.end, n.last, n.size, n.pinned = int32(end), b.pieces, int32(len(b.nodes)-m.index), b.pins > m.pins
}

// closeItem ends a field or element. If it holds at most one piece, not counting the
// given number of labels, it becomes that piece.
func (b *builder) closeItem(m mark, end, labels int) {
	if b.pins > m.pins || int(b.pieces-m.pieces)-labels > 1 {
		b.close(m, end)
		b.nodes[m.index].item = true
		return
	}
	start := b.nodes[m.index].start
	whole := node{atomic: true, from: start, to: start}
	for i := len(b.nodes) - 1; i > m.index; i-- {
		if b.nodes[i].kind == leaf {
			whole = b.nodes[i]
			break
		}
	}
	whole.start, whole.end, whole.breaks = start, int32(end), 0
	b.undo(m)
	b.addLeaf(whole)
}

func (b *builder) addLeaf(n node) {
	n.size, n.first, n.last = 1, b.pieces, b.pieces+1
	b.nodes = append(b.nodes, n)
	b.pieces++
}

// atom adds a piece that cannot be cut further.
func (b *builder) atom(src source) {
	start, end := int32(src.offset(0)), int32(src.offset(len(src.text)))
	b.addLeaf(node{start: start, end: end, from: start, to: end, codecs: src.codecs, atomic: true})
}

// token adds a slot that holds one bare word, such as a number or a tag's name.
func (b *builder) token(src source) {
	m := b.open(list, src.offset(0))
	b.nodes[m.index].needsFiller = true
	b.atom(src)
	b.close(m, src.offset(len(src.text)))
}

// passage adds the sentences of src.
func (b *builder) passage(src source) {
	b.scratch = prose.Split(b.scratch[:0], src.text)
	sentences := src.locate(b.scratch)
	if len(sentences) == 0 {
		return
	}
	m := b.open(passage, src.offset(sentences[0].Start))
	b.nodes[m.index].codecs = src.codecs
	b.nodes[m.index].needsFiller = src.codecs.innermost() == yamlPlain
	previous := sentences[0].Start
	for _, s := range sentences {
		start, end := int32(src.offset(s.Start)), int32(src.offset(s.End))
		breaks := min(prose.Breaks(src.text[previous:s.Start]), math.MaxUint8)
		b.addLeaf(node{start: start, end: end, from: start, to: end, codecs: src.codecs, breaks: uint8(breaks)})
		previous = s.End
	}
	b.close(m, src.offset(previous))
}

// value adds a decoded string, which may hold a document of its own.
func (b *builder) value(src source) {
	if text := strings.TrimSpace(src.text); len(text) > len("[...]") && src.codecs.count() <= maxEmbedding {
		if (text[0] == '{' || text[0] == '[') && b.attempt(scanJSON, src) || text[0] == '<' && b.attempt(scanMarkup, src) {
			return
		}
	}
	b.passage(src)
}

// mayCarryClaim reports whether a key or a tag is long enough to say something.
func mayCarryClaim(label string) bool {
	return len(label) >= 16 || len(label) >= 8 && prose.Words(label) >= 3
}

// isSentence reports whether a label is so long that it is a piece even in a small field.
func isSentence(label string) bool {
	return len(label) >= 48 || strings.Count(label, " ") >= 4
}

// key adds a decoded key if it may carry a claim. It returns the number of pieces
// that need not stand alone, for closeItem.
func (b *builder) key(src source) (labels int) {
	if !mayCarryClaim(src.text) {
		return 0
	}
	before := b.pieces
	if b.passage(src); b.pieces == before+1 && !isSentence(src.text) {
		return 1
	}
	return 0
}
