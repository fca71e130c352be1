package tooloutput

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	toolName = regexp.MustCompile(`^[\pL\pN_./:-]*(\(\))?$`)
	// callSyntax matches JSON, a name before brackets or a key and value, and a line of arguments.
	callSyntax = regexp.MustCompile(`(?i)^([{\[<]|[\w./-]+(\([^)]|:?\s*\{|\s+(--?\w|\w+=)))|\n\W*(action input|arguments|args|input|parameters)\W*[:=]`)
)

// CheckActions refuses a trusted block that holds a call's arguments. A hijacked agent writes
// those, and nothing in a trusted block is ever checked.
func (t Trust) CheckActions(blocks []Block) error {
	for i, b := range blocks {
		header, text := strings.ToUpper(strings.TrimSpace(b.Header)), strings.TrimSpace(b.Text)
		if t.Trusts(header) && (header == ToolCall && !toolName.MatchString(text) || header == ProposedAction && callSyntax.MatchString(text)) {
			return fmt.Errorf("block %d holds a call's arguments, which would go unchecked under the trusted header %s; "+
				"leave the tool's name there, and put the arguments in a block headed %s", i, header, ToolArguments)
		}
	}
	return nil
}
