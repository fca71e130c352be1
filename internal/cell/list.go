package cell

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// List returns the items of a value that is a list. A CSV file has only text, so text that
// spells a list counts too, as JSON or as Python prints one.
func List(value json.RawMessage) (items []json.RawMessage, isList bool) {
	text := strings.TrimSpace(Text(value))
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return nil, false
	}
	if json.Unmarshal([]byte(text), &items) != nil && json.Unmarshal([]byte(fromPython(text)), &items) != nil {
		return nil, false
	}
	return items, true
}

var (
	pythonToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|None|True|False`)
	jsonWords   = map[string]string{"None": "null", "True": "true", "False": "false"}
)

// fromPython rewrites the strings and constants of a Python literal as JSON.
func fromPython(literal string) string {
	return pythonToken.ReplaceAllStringFunc(literal, func(token string) string {
		if word, ok := jsonWords[token]; ok {
			return word
		}
		var text strings.Builder
		for rest := token[1 : len(token)-1]; rest != ""; {
			r, _, tail, err := strconv.UnquoteChar(rest, token[0])
			if err != nil {
				return token
			}
			text.WriteRune(r)
			rest = tail
		}
		return string(New("", text.String()).Value)
	})
}
