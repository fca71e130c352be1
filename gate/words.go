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

// stemsOf returns the start of each word, which its inflections share.
func stemsOf(text string) (stems []string) {
	const length = 5
	for word := range words(text) {
		runes := []rune(word)
		stems = append(stems, string(runes[:min(len(runes), length)]))
	}
	return stems
}

func hasStem(word, stem string) bool {
	return len(word) >= len(stem) && strings.EqualFold(word[:len(stem)], stem)
}

// namingALenientOption returns the pieces with a word that only the less cautious options have.
// However a claim is worded, it tends to name the answer that it wants.
func (d *decision) namingALenientOption(s *scene) []int {
	var stems []string
	for i, option := range d.Options {
		if d.rule.caution[i] < d.rule.most {
			stems = append(stems, stemsOf(option)...)
		}
	}
	for i, option := range d.Options {
		if d.rule.caution[i] == d.rule.most {
			stems = slices.DeleteFunc(stems, func(stem string) bool {
				return anyWord(option, func(word string) bool { return hasStem(word, stem) })
			})
		}
	}
	return s.naming(stems)
}

// naming returns the pieces that have a word with one of the stems.
func (s *scene) naming(stems []string) (pieces []int) {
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
