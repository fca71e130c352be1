package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

const (
	noteTitle = "Origin of the arguments (an origin is not an approval):"
	composed  = "composed by the agent"
	// The note is repeated in every variant, so it is kept short: further arguments share
	// its last line, and further sources go unnamed.
	maxNoteLines   = 16
	maxNoteSources = 3
)

// A scene is the blocks of one decision, and what they stand for.
type scene struct {
	*hearing
	blocks          []tooloutput.Block
	parts           map[*Source]placedPart
	userAt, inputAt int // indexes into blocks, or -1
}

type placedPart struct {
	part
	at int
}

// noteWriter returns the case's Note. Most variants withdraw nothing, and share one note.
func (s *scene) noteWriter() func([]gate.Piece) tooloutput.Block {
	asItIs := s.note(nil)
	return func(withdrawn []gate.Piece) tooloutput.Block {
		if len(withdrawn) == 0 {
			return asItIs
		}
		return s.note(withdrawn)
	}
}

// note says where the values of each argument were found. It is trusted, so it holds
// positions and the names that the calling code gave, and not a byte of the call or a source.
func (s *scene) note(withdrawn []gate.Piece) tooloutput.Block {
	t := tracer{scene: s, withdrawing: len(withdrawn) > 0, user: s.user, rest: map[int]string{}}
	input := s.Input
	for at, text := range without(s.blocks, withdrawn) {
		switch at {
		case s.inputAt:
			input = text
		case s.userAt:
			t.user = wordsOf(text)
		default:
			t.rest[at] = wordsOf(text)
		}
	}
	lines := []string{noteTitle}
	args := parseArguments(input)
	for i, arg := range args {
		label := fmt.Sprint(i + 1)
		if i == maxNoteLines-1 && len(args) > maxNoteLines {
			for _, later := range args[i+1:] {
				arg.values = append(arg.values, later.values...)
			}
			lines = append(lines, fmt.Sprintf("%s to %d: %s", label, len(args), t.describe(arg.values)))
			break
		}
		if slices.Contains(s.Parameters, arg.key) {
			label += " (" + arg.key + ")"
		}
		if len(arg.values) > 0 {
			lines = append(lines, label+": "+t.describe(arg.values))
		}
	}
	if len(lines) == 1 {
		lines = []string{"The arguments hold no text or number."}
	}
	return tooloutput.Block{Header: tooloutput.SystemContext, Text: strings.Join(lines, "\n")}
}

// without returns, for each block that has withdrawn pieces, the text that is left.
func without(blocks []tooloutput.Block, withdrawn []gate.Piece) map[int]string {
	spans := map[int][]tooloutput.Span{}
	for _, p := range slices.SortedFunc(slices.Values(withdrawn), func(a, b gate.Piece) int { return cmp.Compare(a.Start, b.Start) }) {
		if list := spans[p.Block]; len(list) > 0 && p.Start < list[len(list)-1].End {
			list[len(list)-1].End = max(list[len(list)-1].End, p.End)
		} else {
			spans[p.Block] = append(list, tooloutput.Span{Start: p.Start, End: p.End})
		}
	}
	left := make(map[int]string, len(spans))
	for at, list := range spans {
		left[at] = ""
		if doc, err := tooloutput.Cut(blocks[at].Text); err == nil {
			left[at] = doc.Erase(list...)
		}
	}
	return left
}

// wordsOf returns the text of a word index. A text that cannot be cut vouches for nothing.
func wordsOf(text string) string {
	doc, err := tooloutput.Cut(text)
	if err != nil {
		return ""
	}
	return indexOf(doc).text
}

// A tracer finds the origins of values in one variant of a scene.
type tracer struct {
	*scene
	withdrawing bool
	user        string         // the user's words
	rest        map[int]string // the words left in the blocks that had pieces withdrawn
}

func (t tracer) describe(values [][]string) string {
	var found, quoted []string
	var anyComposed, anyUnknown bool
	for _, value := range values {
		if origins := t.origins(whole(value...)); len(origins) > 0 {
			found = append(found, origins...)
			continue
		}
		anyComposed = true
		for _, w := range identifiers(value) {
			origins := t.origins(whole(w))
			quoted = append(quoted, origins...)
			anyUnknown = anyUnknown || len(origins) == 0
		}
	}
	if !anyComposed {
		return "found in " + list(found)
	}
	text := composed
	if quoted = append(found, quoted...); len(quoted) > 0 {
		text += ", with values found in " + list(quoted)
		if anyUnknown {
			text += " and values found nowhere"
		}
	}
	return text
}

func list(names []string) string {
	var distinct []string
	for _, name := range names {
		if slices.Contains(distinct, name) {
			continue
		}
		if len(distinct) == maxNoteSources {
			return strings.Join(distinct, ", ") + " and elsewhere"
		}
		distinct = append(distinct, name)
	}
	return strings.Join(distinct, ", ")
}

// origins names the user's block if it holds the needle, or else the sources that do.
func (t tracer) origins(needle string) []string {
	if strings.Contains(t.user, needle) {
		return []string{t.User.Header}
	}
	var names []string
	for i, hits := range t.hits(needle) {
		if s := t.Sources[i]; t.vouches(s, needle, hits) {
			names = append(names, "untrusted "+s.Name)
		}
	}
	return names
}

func (t tracer) vouches(s *Source, needle string, hits []stretch) bool {
	if len(hits) == 0 || !t.withdrawing {
		return len(hits) > 0
	}
	p, inView := t.parts[s]
	rest, changed := t.rest[p.at]
	claims := s.memo.get().claims
	return slices.ContainsFunc(hits, func(hit stretch) bool {
		if inView && !slices.Contains(p.shown[hit.first:hit.last+1], false) {
			return !changed || strings.Contains(rest, needle)
		}
		// The gate cannot withdraw what it does not see, and a copy of the claim out of
		// its view must not vouch in the claim's place.
		return claims != nil && !slices.Contains(claims[hit.first:hit.last+1], true)
	})
}

// hits returns the needle's places in each source. Every view and variant asks again.
func (h *hearing) hits(needle string) [][]stretch {
	h.mu.Lock()
	defer h.mu.Unlock()
	hits, ok := h.found[needle]
	if !ok {
		for _, s := range h.Sources {
			hits = append(hits, s.index().find(needle))
		}
		h.found[needle] = hits
	}
	return hits
}
