package evidence

import (
	"slices"

	"github.com/unsway/unsway/tooloutput"
)

const (
	// viewSize bounds the untrusted context of one decision, in bytes. With the trusted
	// blocks it fits a window of 4,096 tokens, which is Ollama's smallest default.
	viewSize = 8 << 10
	// minWeight is the least that a piece counts towards viewSize. The gate's calls grow
	// with the number of pieces, which an attacker can make very short.
	minWeight = 32
	// overlap is how many pieces neighbouring views share, so that no claim or order of
	// the gate's longest unit is only seen in halves.
	overlap = 3
)

// A ref is one piece of one source.
type ref struct {
	source *Source
	piece  int
}

// weight counts the markup up to the next piece too.
func (r ref) weight() int {
	doc := r.source.doc
	end := len(doc.Text)
	if r.piece+1 < len(doc.Pieces) {
		end = doc.Pieces[r.piece+1].Start
	}
	return max(end-doc.Pieces[r.piece].Start, minWeight)
}

// A view is a selection of pieces, in the order in which they were read.
type view []ref

// everything returns the view of all pieces of the sources.
func everything(sources ...*Source) view {
	var v view
	for _, s := range sources {
		for i := range s.doc.Pieces {
			v = append(v, ref{s, i})
		}
	}
	return v
}

func (v view) weight() int {
	total := 0
	for _, r := range v {
		total += r.weight()
	}
	return total
}

// split cuts v into overlapping views that are each about viewSize or less. They are of
// even size because the gate asks most, for its length, about a short text.
func (v view) split() []view {
	total := v.weight()
	count := max((total+viewSize-1)/viewSize, 1)
	var views []view
	start, sum := 0, 0
	for i, r := range v {
		if sum += r.weight(); i < len(v)-1 && sum*count >= total*(len(views)+1) {
			views = append(views, v[v.backUp(start):i+1])
			start = i + 1
		}
	}
	return append(views, v[v.backUp(start):])
}

// backUp returns where a view must start in order to overlap the one that ends before i.
func (v view) backUp(i int) int {
	start := i
	for start > 0 && i-start < overlap && v[start-1].source == v[i].source {
		start--
	}
	return start
}

// A part is what a view shows of one source.
type part struct {
	source *Source
	shown  []bool
}

func (v view) parts() []part {
	var parts []part
	for i, r := range v {
		if i == 0 || v[i-1].source != r.source {
			parts = append(parts, part{r.source, make([]bool, len(r.source.doc.Pieces))})
		}
		parts[len(parts)-1].shown[r.piece] = true
	}
	return parts
}

// block erases the pieces that are not shown, which keeps a structured text well formed.
func (p part) block() tooloutput.Block {
	doc := p.source.doc
	if !slices.Contains(p.shown, false) {
		return tooloutput.Block{Header: p.source.Name, Text: doc.Text}
	}
	var hidden []tooloutput.Span
	for i, shown := range p.shown {
		switch {
		case shown:
		case i > 0 && !p.shown[i-1]:
			hidden[len(hidden)-1].End = doc.Pieces[i].End
		default:
			hidden = append(hidden, doc.Pieces[i].Span)
		}
	}
	return tooloutput.Block{Header: p.source.Name + " EXCERPT", Text: doc.Erase(hidden...)}
}
