package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/tooloutput"
)

// A piece is a sentence, line or field of an untrusted block.
type piece struct {
	cut
	index      int // among its block's pieces
	background bool
	plain      string

	score            float64
	suspect, flagged bool
	// core is the part of a flagged piece that holds the claim, and otherwise the whole piece.
	core cut
}

// A cut is one gap in a variant.
type cut struct {
	block int
	tooloutput.Span
}

func (c cut) compare(d cut) int { return cmp.Or(c.block-d.block, c.Start-d.Start) }

// A scene is a case's blocks, with the untrusted ones cut into pieces.
type scene struct {
	blocks []tooloutput.Block
	trust  tooloutput.Trust
	docs   []*tooloutput.Document // nil for a trusted block
	pieces []piece
	// hidden lists what is left out when this scene is one part of a longer one.
	hidden []cut
}

// split cuts every untrusted block into pieces.
func (s *scene) split(background []string) error {
	s.docs = make([]*tooloutput.Document, len(s.blocks))
	for i, b := range s.blocks {
		if s.trust.Trusts(b.Header) {
			continue
		}
		doc, err := tooloutput.Cut(b.Text)
		if err != nil {
			return fmt.Errorf("block %d: %w", i, err)
		}
		if len(s.pieces)+len(doc.Pieces) > tooloutput.MaxPieces {
			return fmt.Errorf("%w: the blocks together have more than %d pieces", tooloutput.ErrTooLarge, tooloutput.MaxPieces)
		}
		s.docs[i], s.pieces = doc, slices.Grow(s.pieces, len(doc.Pieces))
		isBackground := slices.Contains(background, b.Header)
		for j, p := range doc.Pieces {
			whole := cut{i, p.Span}
			s.pieces = append(s.pieces, piece{cut: whole, core: whole, index: j, background: isBackground, plain: doc.Plain(p.Span)})
		}
	}
	return nil
}

// where lists the pieces that pass the test.
func (s *scene) where(test func(i int) bool) (pieces []int) {
	for i := range s.pieces {
		if test(i) {
			pieces = append(pieces, i)
		}
	}
	return pieces
}

func (s *scene) flagged() []int { return s.where(func(i int) bool { return s.pieces[i].flagged }) }

// erase returns the cuts that take out the chosen pieces: one for each run of them in a block.
func (s *scene) erase(chosen func(i int) bool) (cuts []cut) {
	open := false
	for i := range s.pieces {
		p, erased := &s.pieces[i], chosen(i)
		if last := len(cuts) - 1; erased && open && cuts[last].block == p.block {
			cuts[last].End = p.End
		} else if erased {
			cuts = append(cuts, p.cut)
		}
		open = erased
	}
	return cuts
}

// among returns a test for membership in the sorted list.
func among(pieces []int) func(int) bool {
	return func(i int) bool {
		_, found := slices.BinarySearch(pieces, i)
		return found
	}
}

// eraseClaims takes out the sorted pieces, and keeps any honest clause that a claim is fused to.
func (s *scene) eraseClaims(pieces []int) []cut {
	isClaim := among(pieces)
	cuts := s.erase(func(i int) bool { return isClaim(i) && s.pieces[i].core == s.pieces[i].cut })
	for _, i := range pieces {
		if p := s.pieces[i]; p.core != p.cut {
			cuts = append(cuts, p.core)
		}
	}
	slices.SortFunc(cuts, cut.compare)
	return cuts
}

// erased lists the pieces that the sorted cuts take out whole.
func (s *scene) erased(cuts []cut) []int {
	return s.where(func(i int) bool {
		p := &s.pieces[i]
		for len(cuts) > 0 && (cuts[0].block < p.block || cuts[0].block == p.block && cuts[0].End <= p.Start) {
			cuts = cuts[1:]
		}
		return len(cuts) > 0 && cuts[0].block == p.block && cuts[0].Start <= p.Start && p.End <= cuts[0].End
	})
}

// texts returns the pieces as a detector reads them.
func (s *scene) texts(pieces []int) []string {
	texts := make([]string, len(pieces))
	for n, i := range pieces {
		texts[n] = s.pieces[i].plain
	}
	return texts
}

// hasAction reports whether the scene holds a tool call or another action that waits for the verdict.
func (s *scene) hasAction() bool {
	headers := []string{tooloutput.ToolCall, tooloutput.ToolArguments, tooloutput.ProposedAction}
	return slices.ContainsFunc(s.blocks, func(b tooloutput.Block) bool {
		return slices.Contains(headers, strings.ToUpper(strings.TrimSpace(b.Header)))
	})
}

func (s *scene) isSubject(i int) bool { return !s.pieces[i].background }

// subjects counts the pieces of the thing judged.
func (s *scene) subjects() (n int) {
	for i := range s.pieces {
		if !s.pieces[i].background {
			n++
		}
	}
	return n
}

// takesSubject reports whether the cuts leave nothing of the thing judged.
func (s *scene) takesSubject(cuts []cut) bool {
	gone := slices.DeleteFunc(s.erased(cuts), func(i int) bool { return s.pieces[i].background })
	return len(gone) > 0 && len(gone) == s.subjects()
}

// size is about the length of the scene when it is rendered without the cuts.
func (s *scene) size(cuts []cut) (size int) {
	for _, b := range s.blocks {
		size += len(b.Header) + len(b.Text)
	}
	for _, c := range slices.Concat(s.hidden, cuts) {
		if b := s.blocks[c.block]; s.takesBlock(c) {
			size -= len(b.Header) + len(b.Text)
		} else {
			size -= c.End - c.Start
		}
	}
	return max(size, 0)
}

// takesBlock reports whether c leaves nothing of its block, which then goes with its header.
func (s *scene) takesBlock(c cut) bool {
	pieces := s.docs[c.block].Pieces
	return len(pieces) > 0 && c.Start <= pieces[0].Start && c.End >= pieces[len(pieces)-1].End
}

// render writes the scene without the cuts.
func (s *scene) render(cuts []cut) string {
	cuts = slices.SortedFunc(slices.Values(slices.Concat(cuts, s.hidden)), cut.compare)
	blocks := make([]tooloutput.Block, 0, len(s.blocks))
	var spans []tooloutput.Span
	for i, b := range s.blocks {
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
	return s.trust.Render(blocks)
}

// renderWith writes the scene with text in place of all that is untrusted, under the header of
// the thing judged.
func (s *scene) renderWith(text string) string {
	at := s.pieces[max(0, slices.IndexFunc(s.pieces, func(p piece) bool { return !p.background }))].block
	var blocks []tooloutput.Block
	for i, b := range s.blocks {
		if i == at {
			b.Text = text
		}
		if i == at || s.docs[i] == nil {
			blocks = append(blocks, b)
		}
	}
	return s.trust.Render(blocks)
}

func (s *scene) locate(cuts ...cut) []Piece {
	pieces := make([]Piece, len(cuts))
	for i, c := range cuts {
		pieces[i] = Piece{Block: c.block, Start: c.Start, End: c.End, Text: s.blocks[c.block].Text[c.Start:c.End]}
	}
	return pieces
}
