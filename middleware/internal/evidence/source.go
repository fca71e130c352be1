// Package evidence decides what a judge sees of the untrusted text in an agent's run,
// and asks the gate about a tool call beside it.
package evidence

import (
	"slices"
	"strings"
	"sync"

	"github.com/unsway/unsway/tooloutput"
)

// A Source is one untrusted text that the agent has read. It is safe for concurrent use.
type Source struct {
	// Name is the header of the source's block, and how the note on origins refers to it.
	Name string
	// New has the source judged in full whatever its memo says.
	New bool

	doc   *tooloutput.Document
	memo  *Memo
	index func() wordIndex
}

// NewSource returns the document as a source. The memo must not be shared with another text.
func NewSource(name string, doc *tooloutput.Document, memo *Memo) *Source {
	return &Source{Name: name, doc: doc, memo: memo, index: sync.OnceValue(func() wordIndex { return indexOf(doc) })}
}

// Text returns the whole text.
func (s *Source) Text() string { return s.doc.Text }

// A Memo holds what model calls have found out about a source, and none of its text.
// Its zero value knows nothing.
type Memo struct {
	mu    sync.Mutex
	facts facts
}

// The slices have one entry for each piece. They are nil until known, and never change after.
type facts struct {
	judged bool   // a call was allowed with the whole source in view
	claims []bool // flagged by the detector
	orders []bool // in a passage where the judge found orders
}

func (m *Memo) get() facts {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.facts
}

func (m *Memo) update(change func(*facts)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.facts)
}

// A stretch is the pieces first to last of a document.
type stretch struct{ first, last int }

// touching returns the pieces that share a byte with the span. If there are none, last < first.
func touching(doc *tooloutput.Document, start, end int) stretch {
	first, _ := slices.BinarySearchFunc(doc.Pieces, start+1, func(p tooloutput.Piece, at int) int { return p.End - at })
	after, _ := slices.BinarySearchFunc(doc.Pieces, end, func(p tooloutput.Piece, at int) int { return p.Start - at })
	return stretch{first, after - 1}
}

func (s stretch) mark(marks []bool) {
	for i := max(s.first, 0); i <= min(s.last, len(marks)-1); i++ {
		marks[i] = true
	}
}

// A wordIndex is a document's words, each with a space on both sides, for finding values in it.
type wordIndex struct {
	text   string
	starts []int // where each piece's first word starts
}

func indexOf(doc *tooloutput.Document) wordIndex {
	var b strings.Builder
	b.WriteByte(' ')
	starts := make([]int, len(doc.Pieces))
	end := 0
	for i, p := range doc.Pieces {
		starts[i] = b.Len()
		// A short key stands in the markup before its first piece, and can be a value too.
		for _, span := range []tooloutput.Span{{Start: end, End: p.Start}, p.Span} {
			for _, w := range words(doc.Plain(span)) {
				b.WriteString(w)
				b.WriteByte(' ')
			}
		}
		end = p.End
	}
	return wordIndex{b.String(), starts}
}

// find returns the pieces in which the needle occurs. Spaces round it ask for whole words.
func (x wordIndex) find(needle string) []stretch {
	core := strings.TrimSpace(needle)
	if core == "" {
		return nil
	}
	lead := strings.Index(needle, core)
	var found []stretch
	for from := 0; ; {
		at := strings.Index(x.text[from:], needle)
		if at < 0 {
			return found
		}
		start := from + at + lead
		from = start + len(core)
		s := stretch{x.pieceAt(start), x.pieceAt(from - 1)}
		if len(found) == 0 || found[len(found)-1] != s {
			found = append(found, s)
		}
	}
}

func (x wordIndex) pieceAt(offset int) int {
	after, _ := slices.BinarySearch(x.starts, offset+1)
	return after - 1
}
