package evidence

import (
	"encoding/json"
	"slices"
	"strings"
)

// An argument is a top-level field of a call's JSON input, or the whole of any other input.
type argument struct {
	key    string
	values [][]string // the words of each string and number in it
}

// parseArguments reads tokens rather than a map, so that order and repeated keys survive.
func parseArguments(input string) []argument {
	if !strings.HasPrefix(strings.TrimSpace(input), "{") || !json.Valid([]byte(input)) {
		if w := words(input); len(w) > 0 {
			return []argument{{values: [][]string{w}}}
		}
		return nil
	}
	dec := json.NewDecoder(strings.NewReader(input))
	dec.UseNumber()
	_, _ = dec.Token() // The input is valid, so no read fails.
	var args []argument
	for dec.More() {
		token, _ := dec.Token()
		key, _ := token.(string)
		args = append(args, argument{key, appendValues(nil, dec)})
	}
	return args
}

// appendValues consumes one JSON value.
func appendValues(values [][]string, dec *json.Decoder) [][]string {
	token, _ := dec.Token()
	var text string
	switch t := token.(type) {
	case string:
		text = t
	case json.Number:
		text = t.String()
	case json.Delim:
		for dec.More() {
			if t == '{' {
				_, _ = dec.Token()
			}
			values = appendValues(values, dec)
		}
		_, _ = dec.Token()
	}
	if w := words(text); len(w) > 0 {
		values = append(values, w)
	}
	return values
}

// identifiers returns the words that identify something in a value of several words.
func identifiers(value []string) []string {
	if len(value) < 2 {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(value), func(w string) bool { return !identifies(w) })
	slices.Sort(found)
	return slices.Compact(found)
}
