package outline

import (
	"math"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// A builder collects the nodes that the scanners find.
type builder struct {
	original string
	nodes    []node
	pieces   int32
	pins     int // pinned nodes so far
	depth    int
	// err is set once the text is past a limit. The scanners then stop.
	err error

	// splitting is the passage being split, and splitTo the end of its last sentence. They are here,
	// and onSentence is made once, since a closure for each passage would double the memory used.
	splitting  source
	splitTo    int
	onSentence func(Span) bool
}

func newBuilder(text string) *builder {
	b := &builder{original: text, nodes: make([]node, 0, min(8+len(text)/48, MaxNodes/8))}
	b.onSentence = b.addSentence
	return b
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

// descend counts one more level of nesting, and reports whether the text is within the limits.
func (b *builder) descend() bool {
	if b.depth++; b.depth > MaxDepth {
		b.err = ErrTooDeep
	}
	return b.err == nil
}

// add appends a node. It grows the list to the size that the text so far suggests, since many
// small steps would allocate several times the final size.
func (b *builder) add(n node) {
	if have := len(b.nodes); have == cap(b.nodes) {
		expected := int64(have) * int64(len(b.original)) / int64(max(n.start, 1)) * 9 / 8
		// The scanners add a few nodes for each open level while they stop.
		size := min(max(expected, 2*int64(have)), MaxNodes+8*MaxDepth)
		b.nodes = append(make([]node, 0, max(int(size), have)), b.nodes...)
	}
	if b.nodes = append(b.nodes, n); len(b.nodes) > MaxNodes {
		b.err = ErrTooManyNodes
	}
}

func (b *builder) open(k kind, start int) mark {
	m := b.mark()
	b.add(node{kind: k, start: int32(start), first: b.pieces})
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

// closeItem ends a field or element, of whose pieces the given number are its name. It becomes a
// single piece if it holds only one, or if its name and value are one short statement.
func (b *builder) closeItem(m mark, end, names int) {
	start := b.nodes[m.index].start
	whole := node{atomic: true, from: start, to: start}
	for i := len(b.nodes) - 1; i > m.index; i-- {
		if b.nodes[i].kind == leaf {
			whole = b.nodes[i]
			break
		}
	}
	pieces := b.pieces - m.pieces
	single := pieces <= 1 || pieces == 2 && names == 1 && prose.OneStatement(b.original[start:end], b.original[whole.from:whole.to])
	if !single || b.pins > m.pins {
		b.close(m, end)
		b.nodes[m.index].item = true
		return
	}
	whole.start, whole.end, whole.breaks = start, int32(end), 0
	b.undo(m)
	b.addLeaf(whole)
}

func (b *builder) addLeaf(n node) {
	n.size, n.first, n.last = 1, b.pieces, b.pieces+1
	b.add(n)
	b.pieces++
}

// atom adds a piece that is never cut into clauses.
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
	m := b.open(passage, src.offset(0))
	b.splitting, b.splitTo = src, 0
	prose.Split(src.text, b.onSentence)
	if b.pieces > m.pieces {
		n := &b.nodes[m.index]
		n.start, n.codecs, n.needsFiller = b.nodes[m.index+1].start, src.codecs, src.codecs.innermost() == yamlPlain
	}
	b.close(m, src.offset(b.splitTo))
}

// addSentence adds the next sentence of the passage being split, and reports whether to go on.
func (b *builder) addSentence(s Span) bool {
	src := &b.splitting
	start, end := int32(src.offset(s.Start)), int32(src.offset(s.End))
	if last := &b.nodes[len(b.nodes)-1]; last.kind == leaf && (last.end == uncuttable || start == uncuttable) {
		last.end, last.to = end, end
	} else {
		breaks := min(prose.Breaks(src.text[b.splitTo:s.Start]), math.MaxUint8)
		b.addLeaf(node{start: start, end: end, from: start, to: end, codecs: src.codecs, breaks: uint8(breaks)})
	}
	b.splitTo = s.End
	return b.err == nil
}

// key adds a decoded key, unless it is too ordinary to be a claim. It returns the number of pieces.
func (b *builder) key(src source) int {
	before := b.pieces
	if !prose.Ordinary(src.text) {
		b.passage(src)
	}
	return int(b.pieces - before)
}
