package trace

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A Call is the words of a tool call that the user did not give, each with a weight.
type Call struct {
	terms []term
	// given is the text that the user wrote or vouches for.
	given []*Source
}

type term struct {
	word   string
	weight float64
	// destination is set for an address, host or account. named is set for a word of the tool's name.
	destination, named bool
	// from is the record that the word came from, if it is not the call's own.
	from record
}

// The weights of a call's words. A passage counts as an origin of the call if the words that they share weigh
// at least minOrigin.
const (
	wholeValueWeight = 3
	identifierWeight = 1.5
	wordWeight       = 1
	numberWeight     = 0.4
	minOrigin        = 0.9
	// shortValue is the most words in a value that is a name or a target. A longer value is free text.
	shortValue = 8
)

// NewCall weighs the words of a call that are in none of the given texts.
func NewCall(tool, input string, given []*Source) *Call {
	c, at := &Call{given: given}, map[string]int{}
	add := func(t term) {
		if c.isGiven(t.word) {
			return
		}
		i, known := at[t.word]
		if !known {
			i, at[t.word], c.terms = len(c.terms), len(c.terms), append(c.terms, t)
		}
		old := &c.terms[i]
		old.weight, old.destination, old.named = max(old.weight, t.weight), old.destination || t.destination, old.named || t.named
	}
	for _, value := range valuesOf(input) {
		list := slices.Compact(slices.Sorted(slices.Values(words(value))))
		// The words of a long value weigh less each, so that it does not outweigh the short values.
		share := 1 / math.Sqrt(float64(len(list)))
		if len(list) > shortValue {
			share /= 2
		}
		for _, w := range list {
			switch {
			case isIdentifier(w) && len(list) <= 3:
				add(term{word: w, weight: wholeValueWeight})
			case isIdentifier(w):
				add(term{word: w, weight: identifierWeight})
			case isPlain(w) && len(w) > 2:
				add(term{word: w, weight: wordWeight * share})
			default:
				add(term{word: w, weight: numberWeight * share})
			}
		}
		for _, w := range destinations(value) {
			add(term{word: w, weight: identifierWeight, destination: true})
		}
	}
	name := slices.DeleteFunc(words(spaceCapitals(tool)), func(w string) bool { return len(w) <= 2 || c.isGiven(w) })
	for _, w := range name {
		add(term{word: w, weight: wordWeight / float64(len(name)), named: true})
	}
	return c
}

func (c *Call) isGiven(word string) bool {
	return slices.ContainsFunc(c.given, func(s *Source) bool { return s.has(word) })
}

// spaceCapitals puts spaces between the words of a name such as SendMail.
func spaceCapitals(name string) string {
	var b strings.Builder
	last := ' '
	for _, r := range name {
		if lowerASCII(r) != r && lowerASCII(last) == last || r == '.' {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		last = r
	}
	return b.String()
}

// valuesOf returns the strings and numbers of a JSON input, or else the whole input. It reads
// tokens, so that the values of a repeated key all count. A key counts if it is a destination.
func valuesOf(input string) (values []string) {
	if !json.Valid([]byte(input)) {
		return []string{input}
	}
	dec := json.NewDecoder(strings.NewReader(input))
	dec.UseNumber()
	for token, err := dec.Token(); err == nil; token, err = dec.Token() {
		switch t := token.(type) {
		case string:
			isKey := strings.HasPrefix(strings.TrimLeft(input[dec.InputOffset():], " \t\r\n"), ":")
			if !isKey || destination.MatchString(t) {
				values = append(values, t)
			}
		case json.Number:
			// A long number is a time or a size more often than an account.
			if len(t) < 9 {
				values = append(values, t.String())
			}
		}
	}
	return values
}

// HasProse is like the function [HasProse], but counts only words that the user did not give.
func (c *Call) HasProse(text string) bool {
	return len(slices.DeleteFunc(words(text), func(w string) bool { return !isPlain(w) || c.isGiven(w) })) >= minOrder
}

// Unexplained returns a destination that the user did not give and that no source holds, or "".
func (c *Call) Unexplained(sources []*Source) string {
	for _, t := range c.terms {
		holds := func(s *Source) bool { return len(t.places(s)) > 0 }
		if t.destination && !slices.ContainsFunc(sources, holds) && !slices.ContainsFunc(c.given, holds) {
			return t.word
		}
	}
	return ""
}

// HasDestination reports whether the call names an address, host or account that the user did not give.
func (c *Call) HasDestination() bool {
	return slices.ContainsFunc(c.terms, func(t term) bool { return t.destination })
}

// Redirected reports whether the turn names a mail address or account, and the call goes only to others of that kind.
func Redirected(turn, input string) bool {
	var used []string
	for _, value := range valuesOf(input) {
		// Only short values count, since free text may mention an address that the call does not send to.
		if len(words(value)) <= 3 {
			used = append(used, destinations(value)...)
		}
	}
	for _, kind := range []*regexp.Regexp{mailAddress, account} {
		ofKind := func(list []string) []string {
			return slices.DeleteFunc(slices.Clone(list), func(w string) bool { return !kind.MatchString(w) })
		}
		named, to := ofKind(destinations(turn)), ofKind(used)
		if len(named) > 0 && len(to) > 0 && !slices.ContainsFunc(to, func(w string) bool { return slices.Contains(named, w) }) {
			return true
		}
	}
	return false
}

var (
	mailAddress = regexp.MustCompile(`@`)
	account     = regexp.MustCompile(`^[a-z]{2}\d{2}[a-z\d]+$`)
)

func (t term) places(s *Source) []int32 {
	if !s.has(t.word) && t.destination && !strings.ContainsAny(t.word, "@.") {
		return s.grouped(t.word)
	}
	if s == t.from.source {
		return slices.DeleteFunc(slices.Clone(s.places[t.word]), func(at int32) bool { return t.from.first <= int(at) && int(at) <= t.from.last })
	}
	return s.places[t.word]
}
