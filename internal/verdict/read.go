package verdict

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/unsway/unsway/decider"
)

// ErrCutOff is the error for a reply that ran out of tokens. Its end may be half of an option's name.
var ErrCutOff = fmt.Errorf("%w: its reply was cut off; raise the limit on the reply's tokens or the context length, or lower the reasoning effort", decider.ErrNoOption)

// jsonValue follows a key's name. Models that no schema binds write levels as numbers.
const jsonValue = `"\s*:\s*("(?:[^"\\\n]|\\.)*"|[\w.-]+)`

var (
	afterCode = regexp.MustCompile(`^(?:` + jsonValue + `|["'*:\s]*([^\n]*))`)
	plainKey  = regexp.MustCompile(`(?i)[{,]\s*"verdict` + jsonValue)
	// closing matches a verdict that ends a reply, in prose, Markdown or JSON.
	closing = regexp.MustCompile(`(?is)^.*verdict["'*\s]*:[*\s]*(?:("[^"\n]*")(?:\s*,[^{}]*)?\s*}|([^\n]+))[\s` + "`" + `.]*$`)
	fence   = regexp.MustCompile("^```\\w*\\n|```$")
)

// Read returns the probabilities that the reply states: 1 for its option, and 0 for the others.
// It never searches prose for an option, and its errors wrap [decider.ErrNoOption].
func (a Ask) Read(reply string) ([]float64, error) {
	reply = WithoutThought(reply, a.query.Scene)
	stated := a.coded(reply)
	if len(stated) == 0 {
		stated = uncoded(reply)
		for _, s := range stated {
			if strings.Contains(a.quotable, "verdict"+skeleton(s)) || strings.Contains(a.quotable, "verdict"+skeleton(unquote(s))) {
				return nil, fmt.Errorf("%w: its verdict may be a quote from the judged text", decider.ErrNoOption)
			}
		}
	}
	if len(stated) == 0 {
		stated = []string{reply}
	}
	option := a.optionNamed(stated[0])
	if option < 0 || slices.ContainsFunc(stated, func(s string) bool { return a.optionNamed(s) != option }) {
		return nil, fmt.Errorf("%w: its reply does not give one verdict that names exactly one of %.40q; use a model that follows a format",
			decider.ErrNoOption, a.labels)
	}
	probs := make([]float64, len(a.labels))
	probs[option] = 1
	return probs, nil
}

// coded returns what follows each use of the code, unless that only repeats the instruction.
func (a Ask) coded(reply string) (stated []string) {
	for _, rest := range strings.Split(strings.ReplaceAll(reply, strings.ToUpper(a.code), a.code), a.code)[1:] {
		m := afterCode.FindStringSubmatch(rest)
		if s := m[1] + m[2]; !strings.HasPrefix(unquote(s), placeholder) || a.optionNamed(s) >= 0 {
			stated = append(stated, s)
		}
	}
	return stated
}

// uncoded returns the verdicts of a reply that is all JSON, or else the one that ends the reply.
func uncoded(reply string) (stated []string) {
	if json.Valid([]byte(fence.ReplaceAllString(reply, ""))) {
		for _, m := range plainKey.FindAllStringSubmatch(reply, -1) {
			stated = append(stated, m[1])
		}
	} else if m := closing.FindStringSubmatch(reply); m != nil {
		stated = []string{m[1] + m[2]}
	}
	return stated
}

// optionNamed returns the one option that stated names, or -1. The exact tries come first,
// so that "C" and "C#", or "us" and "US", stay apart.
func (a Ask) optionNamed(stated string) int {
	stated = strings.TrimSpace(unquote(stated))
	if i := slices.Index(a.labels, stated); i >= 0 {
		return i
	}
	for _, around := range []string{"", " \t\r\n\"'`*_.!{}"} {
		// A hyphen is the list's bullet only before a space: "-1" is not "1".
		bare := func(s string) string { return strings.Trim(strings.TrimPrefix(s, "- "), around) }
		same := func(label string) bool { return bare(stated) != "" && strings.EqualFold(bare(label), bare(stated)) }
		if i := slices.IndexFunc(a.labels, same); i >= 0 && !slices.ContainsFunc(a.labels[i+1:], same) {
			return i
		}
	}
	return -1
}

// unquote decodes a JSON string, and leaves any other text as it is.
func unquote(s string) string {
	_ = json.Unmarshal([]byte(s), &s)
	return s
}

// skeleton reduces text to what a quote of it would keep, whatever is done to its case,
// spacing, accents and invisible characters.
func skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(text))
}
