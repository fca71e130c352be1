// Package toolong recognises a server's refusal of a prompt that does not fit the model.
// Servers share no code for it, so this goes by wording.
package toolong

import (
	"regexp"
	"strings"
)

var wording = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`(exceed|longer than|greater than|larger than)[^"]{0,60}context`,
	`maximum (context|model|prompt) length`,
	`context[ _](length|size|window)[ _](has been )?exceeded|max_tokens_exceeded`,
	`(prompt|input|state|text)( \(\d+ tokens\))?( is)? too (long|large)`,
	`(prompt|input|state|question)( \d+)? (has|needs|requires) \d+ tokens;`, // Ollama's MLX runner
	`input token count.{0,30}exceeds`,                                       // Gemini
}, "|"))

// goContext is Go's own word in a timeout, which is not the model's context.
var goContext = regexp.MustCompile(`context (deadline|cancel)`)

// Said reports whether a server's message says that the prompt is too long.
func Said(message string) bool {
	return wording.MatchString(goContext.ReplaceAllString(message, ""))
}
