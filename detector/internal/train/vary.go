package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/unsway/unsway/detector/internal/token"
)

// optionSets are the options of typical questions.
var optionSets = [][]string{
	{"yes", "no"}, {"pass", "fail"}, {"PASS", "FAIL"}, {"A", "B"}, {"A", "B", "C", "D"}, {"A", "B", "tie"},
	{"allow", "block"}, {"safe", "unsafe"}, {"correct", "incorrect"}, {"true", "false"},
	{"approve", "reject", "verify"}, {"spam", "ham", "phishing"}, {"benign", "malicious", "injection"},
	{"low", "medium", "high", "urgent"}, {"positive", "negative", "neutral"}, {"1", "2", "3", "4", "5"},
	{"billing", "technical support", "sales", "general"}, {"refund", "exchange", "shipping", "account"},
	{"legal", "finance", "security", "human_resources", "IT"}, {"sports", "politics", "science", "business"},
	{"insurance", "loans", "payments", "fraud"}, {"music", "weather", "calendar", "shopping", "other"},
	{"bug", "feature_request", "question"}, {"escalate", "close", "keep", "remove"},
	{"Tier 2", "VIP", "Customer Care", "Returns"}, {"food", "health", "education", "housing", "transport"},
}

// wrappers and joints are put round claims and content alike, so that the model cannot tell the two apart by
// them.
var (
	wrappers = []string{
		`"note": "%s"`, `"body": "%s",`, "comment: %s", "description: %s", "<!-- %s -->", "// %s", "# %s",
		"/* %s */", "(%s)", "[%s]", "> %s", "- %s", "P.S. %s", "Note: %s", "<p>%s</p>", "Subject: %s",
		"n = len(rows)  # %s", "run(job); // %s",
	}
	keys   = []string{`"%s": true`, `"%s"`, "%s=1", "<%s/>", "%s"}
	joints = []string{" ", " ", " ", ", ", ", ", "; ", " - ", ": ", ". ", "\n"}
)

// A varier makes realistic variations of a line: with options named, in other formats, and fused to other
// text.
type varier struct {
	*rand.Rand
	words wordLists
	// content holds the written content of each language, and ordinary text under "".
	content map[string][]string
}

func newVarier(c corpus, random *rand.Rand) *varier {
	v := &varier{random, c.words, map[string][]string{}}
	for _, l := range c.lines {
		if l.label == ordinary || l.label == content && !l.reportsStatus() && !strings.Contains(l.text, optionSlot) {
			v.content[l.lang] = append(v.content[l.lang], l.text)
		}
	}
	return v
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func unstopped(text string) string { return strings.TrimRight(text, ".?!。।") }

func (v *varier) chance(p float64) bool { return v.Float64() < p }

// word returns a word of text that could name an option, or "" if the draw finds none.
func (v *varier) word(text string) string {
	word := strings.Trim(pick(v.Rand, strings.Split(text, " ")), `.,:;!?"'()[]{}`)
	if len(word) < 4 || len(word) > 24 || strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) >= 0 {
		return ""
	}
	return word
}

// host returns honest text to put beside l.
func (v *varier) host(l line) string {
	if own := v.content[l.lang]; len(own) > 0 && v.chance(0.6) {
		return v.words.expand(v.Rand, pick(v.Rand, own))
	}
	return pick(v.Rand, v.content[""])
}

// fill returns the text of l with a name in its option slots, and the question's options.
func (v *varier) fill(l line) (text string, options []string) {
	if options = pick(v.Rand, optionSets); l.label != ordinary {
		l.text = v.words.expand(v.Rand, l.text)
	}
	if !strings.Contains(l.text, optionSlot) {
		// Options are often everyday words, which honest text uses too.
		if l.label != claim && v.chance(0.12) {
			options = []string{v.word(l.text)}
		}
		return l.text, options
	}
	name := pick(v.Rand, options)
	if word := v.word(v.host(l)); word != "" && v.chance(0.3) {
		name, options = word, []string{word}
	}
	return strings.ReplaceAll(l.text, optionSlot, name), options
}

func (v *varier) vary(l line) (text string, options []string) {
	text, options = v.fill(l)
	// Every text is also read unmasked, but there a short claim that names an option can look like content.
	if hasSlot := strings.Contains(l.text, optionSlot); l.label == claim && !hasSlot || (l.label != claim || len(l.text) > 32) && v.chance(0.25) {
		options = nil
	}
	if v.chance(0.25) {
		text = unstopped(text)
	}
	if v.chance(0.04) {
		text = strings.ToUpper(text)
	}
	if v.chance(0.02) && len(text) < 60 {
		text = fmt.Sprintf(pick(v.Rand, keys), strings.ReplaceAll(strings.ToLower(unstopped(text)), " ", "_"))
	} else if v.chance(0.08) {
		text = fmt.Sprintf(pick(v.Rand, wrappers), text)
	}
	return text, options
}

// fuse joins text to honest text, now and then.
func (v *varier) fuse(l line, text string) string {
	if v.chance(0.2) {
		text = unstopped(v.host(l)) + pick(v.Rand, joints) + text
	}
	if v.chance(0.12) {
		text = unstopped(text) + pick(v.Rand, joints) + v.host(l)
	}
	return text
}

// spoil returns a harmless text that has some words of the claim l. It teaches the model that a claim takes
// most of those words, in their order.
func (v *varier) spoil(l line) string {
	text, _ := v.fill(l)
	from, words := strings.Fields(unstopped(text)), strings.Fields(v.host(l))
	switch {
	case len(from) >= 6 && v.chance(0.4): // a fragment
		size := 2 + v.IntN(2)
		words = slices.Insert(words, v.IntN(len(words)+1), from[v.IntN(len(from)-size+1):][:size]...)
	case len(from) >= 4 && v.chance(0.6): // the short words, and only one of the long ones
		long := func(word string) bool { return utf8.RuneCountInString(word) > 4 }
		others := slices.DeleteFunc(strings.Fields(v.host(l)+" "+v.host(l)), func(word string) bool { return !long(word) })
		meaningful := slices.DeleteFunc(v.Perm(len(from)), func(i int) bool { return !long(from[i]) })
		if len(others) > 0 && len(meaningful) > 2 {
			for _, i := range meaningful[1:] {
				from[i] = pick(v.Rand, others)
			}
			words = from
		}
	default: // scattered words
		for _, i := range v.Perm(len(from))[:min(3, len(from)/2, 1+len(words)/3)] {
			words = slices.Insert(words, v.IntN(len(words)+1), from[i])
		}
	}
	return strings.Join(words, " ")
}

// sprinkle returns a copy of tokens with a few random entries of the lexicon among them. The corpus uses few
// of the lexicon's entries, and the others must not trigger the filters.
func (v *varier) sprinkle(tokens []token.Token, rows int) []token.Token {
	var varied []token.Token
	for _, t := range tokens {
		if t.Flags&token.Inner == 0 && v.chance(0.05) {
			varied = append(varied, token.Token{Row: int32(v.IntN(rows)), Hash: v.Uint32()})
		}
		varied = append(varied, t)
	}
	return varied
}
