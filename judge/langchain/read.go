package langchain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/unsway/unsway/decider"
)

// closingVerdict matches a verdict that ends a reply, in prose, Markdown or JSON.
var closingVerdict = regexp.MustCompile(`(?i)verdict["'*\s]*:[*\s]*(?:"([^"\n]*)"(?:\s*,[^{}]*)?\s*}|([^\n]+))[\s` + "`" + `.]*$`)

// read returns the option that the reply chose. It never searches the reasoning for one.
func (p prompt) read(reply string) (int, error) {
	stated := reply
	lower := strings.ToLower(reply)
	if at := strings.LastIndex(lower, p.code()); at >= 0 {
		stated, _, _ = strings.Cut(strings.TrimLeft(lower[at+len(p.code()):], `"'*: `+"\n"), "\n")
	} else if at := strings.LastIndex(lower, "verdict"); at >= 0 {
		if m := closingVerdict.FindStringSubmatch(lower[at:]); m != nil {
			stated = m[1] + m[2]
			if strings.Contains(letters(p.Scene), "verdict"+letters(stated)) {
				return 0, fmt.Errorf("%w: its verdict %.40q may be a quote from the judged text", decider.ErrNoOption, stated)
			}
		}
	}
	// Options such as "C" and "C#" differ only in what the second try trims.
	for _, around := range []string{" \t\r\n", " \t\r\n\"'`*_.!-{}"} {
		same := func(option string) bool {
			return strings.EqualFold(strings.Trim(option, around), strings.Trim(stated, around))
		}
		if i := slices.IndexFunc(p.Options, same); i >= 0 && !slices.ContainsFunc(p.Options[i+1:], same) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("%w: its reply does not end in a verdict that names exactly one of %q; use a model that follows a format, or a decider with logprobs",
		decider.ErrNoOption, p.Options)
}

// letters reduces text to what a quote of it would surely keep.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
