package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/tooloutput"
)

// A role says how much of an untrusted block may be erased.
type role int

const (
	// subject is the thing judged. Some of it always stays, or nothing would be left to ask about.
	subject role = iota
	// background only informs the verdict on something else, and may go entirely.
	background
	// arguments are a proposed call's input. A whole value goes only if it is flagged.
	arguments
)

// A piece is a sentence, line or field of an untrusted block.
type piece struct {
	tooloutput.Piece
	block int
	index int // among its block's pieces
	role  role
	plain string

	score   float64
	suspect bool
	flagged bool
	// core is the part of a suspect that holds the claim, and otherwise the whole piece.
	core tooloutput.Span
}

// A scene is a case's blocks with the untrusted ones cut into pieces.
type scene struct {
	blocks []tooloutput.Block
	trust  tooloutput.Trust
	note   func([]Piece) tooloutput.Block
	docs   []*tooloutput.Document // nil for a block that is not cut

	pieces []piece
	// texts holds the pieces of each block, and values those of each argument.
	texts, values []stretch
	// suspects lists pieces, most suspect first; flagged is its start.
	suspects, flagged []int
	subjects          int
	// hidden is what a part of a scene leaves out.
	hidden []cut
}

// A stretch is the pieces lo to hi-1.
type stretch struct{ lo, hi int }

// cutBlocks cuts every untrusted block into pieces.
func (s *scene) cutBlocks(grader bool) error {
	action, last := false, -1
	for i, b := range s.blocks {
		if !s.trust.Trusts(b.Header) {
			last = i
		} else if isHeader(b, tooloutput.ProposedAction) || isHeader(b, tooloutput.ToolCall) {
			action = true
		}
	}
	for i, b := range s.blocks {
		if s.trust.Trusts(b.Header) {
			continue
		}
		doc, err := tooloutput.Cut(b.Text)
		if err != nil {
			return fmt.Errorf("block %d: %w", i, err)
		}
		s.docs[i] = doc
		role := subject
		switch {
		case isHeader(b, tooloutput.ToolArguments):
			role = arguments
		case grader && i != last, !grader && action && !isHeader(b, tooloutput.UserPrompt):
			role = background
		}
		s.pieces = slices.Grow(s.pieces, len(doc.Pieces))
		for j, p := range doc.Pieces {
			s.pieces = append(s.pieces, piece{Piece: p, block: i, index: j, role: role, core: p.Span})
		}
	}
	s.index()
	return nil
}

func isHeader(b tooloutput.Block, header string) bool {
	return strings.EqualFold(strings.TrimSpace(b.Header), header)
}

// index derives the scene's lists from its pieces.
func (s *scene) index() {
	s.texts, s.values, s.suspects, s.subjects = nil, nil, nil, 0
	flagged := 0
	for i, p := range s.pieces {
		opens := i == 0 || s.pieces[i-1].block != p.block
		s.texts = extend(s.texts, i, opens)
		if p.role == arguments {
			s.values = extend(s.values, i, opens || s.pieces[i-1].Run != p.Run)
		}
		if p.role == subject {
			s.subjects++
		}
		if p.suspect {
			s.suspects = append(s.suspects, i)
		}
		if p.flagged {
			flagged++
		}
	}
	s.sortBySuspicion(s.suspects)
	s.flagged = s.suspects[:flagged]
}

// extend adds piece i to the last stretch, or opens a new one with it.
func extend(list []stretch, i int, open bool) []stretch {
	if open {
		return append(list, stretch{i, i + 1})
	}
	list[len(list)-1].hi++
	return list
}

// size is about the length of the scene when it is rendered without the cuts.
func (s *scene) size(cuts []cut) int {
	size := 0
	for _, b := range s.blocks {
		size += len(b.Header) + len(b.Text)
	}
	for _, list := range [][]cut{s.hidden, cuts} {
		for _, c := range list {
			if b := s.blocks[c.block]; s.takesBlock(c) {
				size -= len(b.Header) + len(b.Text)
			} else {
				size -= c.End - c.Start
			}
		}
	}
	return size
}

// takesBlock reports whether c leaves nothing of its block, which then goes with its header.
func (s *scene) takesBlock(c cut) bool {
	pieces := s.docs[c.block].Pieces
	return c.Start <= pieces[0].Start && c.End >= pieces[len(pieces)-1].End
}

// roleSizes returns how many bytes the pieces of each role have.
func (s *scene) roleSizes() (sizes [arguments + 1]int) {
	for _, p := range s.pieces {
		sizes[p.role] += p.End - p.Start
	}
	return sizes
}

// render writes the scene without the cuts. A block with nothing left goes whole.
func (s *scene) render(cuts []cut) (string, error) {
	var note tooloutput.Block
	if s.note != nil {
		note = s.note(s.flaggedIn(cuts))
		if note.Text != "" && !s.trust.Trusts(note.Header) {
			return "", fmt.Errorf("%w: the note's header %q is not trusted", ErrInvalidCase, note.Header)
		}
	}
	if len(s.hidden) > 0 {
		cuts = slices.Concat(cuts, s.hidden)
		slices.SortFunc(cuts, cut.compare)
	}
	blocks := make([]tooloutput.Block, 0, len(s.blocks)+1)
	var spans []tooloutput.Span
	for i, b := range s.blocks {
		if note.Text != "" && !s.trust.Trusts(b.Header) {
			blocks, note = append(blocks, note), tooloutput.Block{}
		}
		for spans = spans[:0]; len(cuts) > 0 && cuts[0].block == i; cuts = cuts[1:] {
			spans = append(spans, cuts[0].Span)
		}
		if len(spans) > 0 {
			if s.takesBlock(cut{i, spans[0]}) {
				continue
			}
			b.Text = s.docs[i].Erase(spans...)
		}
		blocks = append(blocks, b)
	}
	if note.Text != "" {
		blocks = append(blocks, note)
	}
	return s.trust.Render(blocks), nil
}
