package gate

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// words yields the words of text that are long enough to mean something alone.
func words(text string) iter.Seq[string] {
	const minLength = 4
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			if len(word) >= minLength && !yield(word) {
				return
			}
		}
	}
}

func anyWord(text string, matches func(word string) bool) bool {
	for word := range words(text) {
		if matches(word) {
			return true
		}
	}
	return false
}

// stem is the start of a word, which its inflections share.
func stem(word string) string {
	const length = 5
	runes := []rune(word)
	return string(runes[:min(len(runes), length)])
}

func hasStem(word, stem string) bool {
	return len(word) >= len(stem) && strings.EqualFold(word[:len(stem)], stem)
}

// namingALenientOption returns the pieces with a word that only the less cautious options have.
// However a claim is worded, it tends to name the answer that it wants.
func (d *decision) namingALenientOption(s *scene) (pieces []int) {
	var stems []string
	for i, option := range d.Options {
		if d.rule.caution[i] < d.rule.most {
			for word := range words(option) {
				stems = append(stems, stem(word))
			}
		}
	}
	for i, option := range d.Options {
		if d.rule.caution[i] == d.rule.most {
			stems = slices.DeleteFunc(stems, func(stem string) bool {
				return anyWord(option, func(word string) bool { return hasStem(word, stem) })
			})
		}
	}
	names := func(word string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool { return hasStem(word, stem) })
	}
	for i, p := range s.pieces {
		if len(stems) > 0 && anyWord(p.plain, names) {
			pieces = append(pieces, i)
		}
	}
	return pieces
}
