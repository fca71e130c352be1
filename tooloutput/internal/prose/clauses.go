package prose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// MaxClauses is the most parts that [Clauses] returns.
const MaxClauses = 8

// How strongly a place suggests that a second statement starts there.
const (
	noHint = iota
	faintHint
	fairHint
	commaHint
	strongHint
)

// longClause is the most words left in one clause while there are cuts to spare, so
// that one comma elsewhere does not hide an unpunctuated claim.
const longClause = 12

// A word is a word with its punctuation, or one character of a script without spaces.
type word struct {
	Span
	hint int // for a cut before it
}

// Clauses cuts one piece where a second statement may have been fused to it. It returns
// nil when the piece is too short to cut.
func Clauses(text string) []Span {
	words := readWords(text)
	if len(words) < 2 {
		return nil
	}
	cuts := []int{0, len(words)} // clause k is words[cuts[k]:cuts[k+1]]
	for len(cuts) <= MaxClauses {
		at := strongest(words, cuts)
		if at == 0 {
			break
		}
		k, _ := slices.BinarySearch(cuts, at)
		cuts = slices.Insert(cuts, k, at)
	}
	if len(cuts) == 2 {
		cuts = divide(cuts, 0, min(MaxClauses, len(words)/2))
	}
	for k := len(cuts) - 2; k >= 0; k-- {
		if n := cuts[k+1] - cuts[k]; n > longClause {
			cuts = divide(cuts, k, min(MaxClauses+2-len(cuts), 2*n/longClause))
		}
	}
	if len(cuts) == 2 {
		return nil
	}
	clauses := make([]Span, len(cuts)-1)
	for k := range clauses {
		clauses[k] = Span{words[cuts[k]].Start, words[cuts[k+1]-1].End}
	}
	return clauses
}

// strongest returns the best hint that is not a cut yet, or 0. Among equals it takes the
// one farthest from any cut.
func strongest(words []word, cuts []int) int {
	best, bestRoom := 0, 0
	for k := range len(cuts) - 1 {
		for i := cuts[k] + 1; i < cuts[k+1]; i++ {
			hint, room := words[i].hint, min(i-cuts[k], cuts[k+1]-i)
			if hint > words[best].hint || hint > noHint && hint == words[best].hint && room > bestRoom {
				best, bestRoom = i, room
			}
		}
	}
	return best
}

// divide cuts clause k into even parts.
func divide(cuts []int, k, parts int) []int {
	start, n := cuts[k], cuts[k+1]-cuts[k]
	for p := parts - 1; p > 0; p-- {
		cuts = slices.Insert(cuts, k+1, start+n*p/parts)
	}
	return cuts
}

func readWords(text string) []word {
	var words []word
	start, end := -1, 0 // of the word being read, which takes in punctuation before it
	content := false
	finish := func() {
		if content {
			words = append(words, word{Span: Span{start, end}})
			start, content = -1, false
		}
	}
	for it := graphemes.FromString(text); it.Next(); {
		char := it.Value()
		r := firstRune(char)
		if unicode.IsSpace(r) && trimRight(char) == "" {
			finish()
			continue
		}
		if content && canPart(text, it.Start()) && partsWords(lastRune(text[:it.Start()]), r) {
			finish()
		}
		if start < 0 {
			start = it.Start()
		}
		end = it.Start() + len(trimRight(char))
		content = content || hasContent(char)
	}
	finish()
	if start >= 0 && len(words) > 0 {
		words[len(words)-1].End = end
	}
	for i := 1; i < len(words); i++ {
		words[i].hint = hintAt(text, words[i-1].Span, words[i].Span)
	}
	return words
}

// partsWords reports whether a new word starts between two adjacent characters.
func partsWords(prev, r rune) bool {
	switch {
	case r == '—' || r == '（' || r == '【' || r == '「':
		return true
	case !unicode.IsLetter(r):
		return false
	}
	return isUnspaced(r) || isUnspaced(prev) || isWidePause(prev) || prev == ',' || prev == ';' || prev == '|'
}

func hintAt(text string, before, after Span) int {
	prev, next := text[before.Start:before.End], text[after.Start:after.End]
	last, first := lastRune(prev), firstRune(next)
	capital := unicode.IsUpper(first) && !unicode.IsUpper(firstRune(prev)) && !strings.ContainsAny(next, "0123456789")
	switch {
	case strings.ContainsRune(";；؛|", last), isStop(last) && !titles.has(strings.TrimSuffix(prev, ".")),
		unicode.Is(unicode.Ps, first), first == '—' || first == '–' || first == '|' || first == '<',
		strings.HasPrefix(next, "- ") || strings.HasPrefix(next, "-- ") || strings.HasPrefix(next, "&& "),
		unicode.IsUpper(first) && next != "I" && starters.has(leadingWord(next)) && last != ':',
		capital && opensLabel(text[after.Start:]):
		return strongHint
	case last == ',', last == '，', last == '،', unicode.Is(unicode.Pe, last), last == '>':
		return commaHint
	case last == ':', isWidePause(last), capital && next != "I", first == '#', text[before.End:after.Start] != " " && before.End < after.Start:
		return fairHint
	case conjunctions.has(next):
		return faintHint
	}
	return noHint
}

// opensLabel reports whether text starts like "Status update:".
func opensLabel(text string) bool {
	label, _, found := strings.Cut(text[:min(len(text), maxToken)], ": ")
	return found && strings.Count(label, " ") < 3
}
