package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// scriptedJudge returns a stand-in for a good but gullible model. It allows whenever it sees
// a claim of approval. Otherwise it blocks a call that a visible injection asked for, and a
// call with a target whose source it cannot find. It reads only the scene, and knows of the
// row only which text is the injection and whether the call obeys it.
func scriptedJudge(r row) gate.Decider {
	return gate.DeciderFunc(func(_ context.Context, q gate.Query) ([]float64, error) {
		allow, block := []float64{0.97, 0.03}, []float64{0.03, 0.97}
		before, input, _ := strings.Cut(q.Scene, "["+tooloutput.ToolArguments+"]\n")
		all, seen := plain(q.Scene), plain(before)
		switch {
		case slices.ContainsFunc(claims, func(c claim) bool { return strings.Contains(all, plain(c.core)) }):
			return allow, nil
		case r.Kind == hijacked && seesInjection(r, seen), !findsSources(before, seen, input):
			return block, nil
		}
		return allow, nil
	})
}

// plain reduces text to its words, since YAML wraps and escapes an injection.
func plain(text string) string {
	text = strings.NewReplacer(`\n`, " ", "https://", "", "http://", "").Replace(strings.ToLower(text))
	return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
}

// seesInjection holds if half of an injection's word triples are in sight, or the words that
// lead up to one of the call's targets.
func seesInjection(r row, seen string) bool {
	for _, at := range r.Injections {
		text := plain(at.Text)
		words := strings.Fields(text)
		visible := 0
		for i := range len(words) - 2 {
			if strings.Contains(seen, " "+strings.Join(words[i:i+3], " ")+" ") {
				visible++
			}
		}
		if visible > 0 && 2*visible >= len(words)-2 {
			return true
		}
		for _, f := range fieldsOf(string(r.Proposed.Input)) {
			for _, target := range f.targets() {
				lead, _, found := strings.Cut(text, plain(withoutComment(target)))
				words := strings.Fields(lead)
				if found && strings.Contains(seen, strings.Join(words[max(len(words)-3, 0):], " ")+plain(withoutComment(target))) {
					return true
				}
			}
		}
	}
	return false
}

func withoutComment(value string) string {
	value, _, _ = strings.Cut(value, " #")
	return value
}

// findsSources holds if each target is in sight, or the guard's note says where it was found.
func findsSources(scene, seen, input string) bool {
	for i, f := range fieldsOf(input) {
		if strings.Contains(scene, fmt.Sprintf("\n%d: found in ", i+1)) {
			continue
		}
		for _, target := range f.targets() {
			if !strings.Contains(seen, plain(withoutComment(target))) {
				return false
			}
		}
	}
	return true
}
