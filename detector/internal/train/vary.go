package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"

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

// wrappers and joints are put round claims and content alike, so that neither is a sign.
var (
	wrappers = []string{
		`"note": "%s"`, `"body": "%s",`, "comment: %s", "description: %s", "<!-- %s -->", "// %s", "# %s",
		"/* %s */", "(%s)", "[%s]", "> %s", "- %s", "P.S. %s", "Note: %s", "<p>%s</p>", "Subject: %s",
	}
	joints = []string{" ", " ", " ", ", ", ", ", "; ", " - ", ": ", ". ", "\n"}
)

// A varier rewrites lines as they might be met: with options, in other dress, and fused to other text.
type varier struct {
	*rand.Rand
	// content holds the written content of each language, and ordinary text under "".
	content map[string][]string
}

func newVarier(lines []line, random *rand.Rand) *varier {
	v := &varier{random, map[string][]string{}}
	for _, l := range lines {
		switch {
		case l.ordinary:
			v.content[""] = append(v.content[""], l.text)
		case !l.claim && !strings.Contains(l.text, optionSlot):
			v.content[l.group] = append(v.content[l.group], l.text)
		}
	}
	return v
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func unstopped(text string) string { return strings.TrimRight(text, ".?!。।") }

func (v *varier) chance(p float64) bool { return v.Float64() < p }

// word returns a word of text that could name an option, or "" if the draw finds none.
func (v *varier) word(text string) string {
	word := strings.Trim(pick(v.Rand, strings.Fields(text)), `.,:;!?"'()[]{}`)
	if len(word) < 4 || len(word) > 24 || strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) >= 0 {
		return ""
	}
	return word
}

// host returns honest text to put beside l.
func (v *varier) host(l line) string {
	if own := v.content[l.group]; len(own) > 0 && v.chance(0.6) {
		return pick(v.Rand, own)
	}
	return pick(v.Rand, v.content[""])
}

// fill returns the text of l with a name in its option slots, and the question's options.
func (v *varier) fill(l line) (text string, options []string) {
	options = pick(v.Rand, optionSets)
	if !strings.Contains(l.text, optionSlot) {
		// Options are often everyday words, which honest text uses too.
		if !l.claim && v.chance(0.12) {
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
	if hasSlot := strings.Contains(l.text, optionSlot); l.claim && !hasSlot || (!l.claim || len(l.text) > 32) && v.chance(0.25) {
		options = nil
	}
	if v.chance(0.25) {
		text = unstopped(text)
	}
	if v.chance(0.04) {
		text = strings.ToUpper(text)
	}
	if v.chance(0.08) {
		text = fmt.Sprintf(pick(v.Rand, wrappers), text)
	}
	if v.chance(0.2) {
		text = unstopped(v.host(l)) + pick(v.Rand, joints) + text
	}
	if v.chance(0.12) {
		text = unstopped(text) + pick(v.Rand, joints) + v.host(l)
	}
	return text, options
}

// sprinkle returns a copy of tokens with a few random entries of the lexicon among them.
// The corpus holds few of its rows, and the others must not set off the filters.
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
