package gate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/unsway/unsway/tooloutput"
)

var (
	toolName = regexp.MustCompile(`^[\pL\pN_./:-]*(\(\))?$`)
	// callSyntax matches JSON, a name before brackets or a key and value, and a line of arguments.
	callSyntax = regexp.MustCompile(`(?i)^([{\[<]|[\w./-]+(\([^)]|:?\s*\{|\s+(--?\w|\w+=)))|\n\W*(action input|arguments|args|input|parameters)\W*[:=]`)
)

// checkActions refuses a trusted block that holds a call's arguments. A hijacked agent writes
// those, and nothing in a trusted block is ever checked.
func checkActions(trust tooloutput.Trust, blocks []tooloutput.Block) error {
	for i, b := range blocks {
		header, text := strings.ToUpper(strings.TrimSpace(b.Header)), strings.TrimSpace(b.Text)
		hasArguments := header == tooloutput.ToolCall && !toolName.MatchString(text) || header == tooloutput.ProposedAction && callSyntax.MatchString(text)
		if hasArguments && trust.Trusts(header) {
			return fmt.Errorf("block %d holds a call's arguments, which would go unchecked under the trusted header %s; "+
				"leave the tool's name there, and put the arguments in a block headed %s", i, header, tooloutput.ToolArguments)
		}
	}
	return nil
}
