// Package verdict asks a model to name an option in its text, and reads the reply. The judged
// text may hold a verdict of its own, and the model may quote it. So the model marks its
// verdict with a word that the judged text does not hold.
package verdict

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
)

// Version changes with the wording of the prompt, which retires cached answers.
const Version = 1

const defaultPrompt decider.Prompt = "{scene}\n\n{question}\nOptions:\n{options}"

// placeholder stands for the option in the form of the reply.
const placeholder = "OPTION"

// A Style is the form of reply that is asked for. The zero value is a closing line.
type Style struct {
	// JSON asks for an object that follows [Ask.Schema].
	JSON bool
	// Reasoned asks for a few sentences before the verdict.
	Reasoned bool
}

// An Ask is one query, put in one style.
type Ask struct {
	query gate.Query
	style Style
	// labels are the options as the model sees them.
	labels []string
	// code is a hash of the scene, so an attacker cannot write it into the scene.
	code string
	// quotable is the scene, reduced by [skeleton].
	quotable string
}

// New checks that a reply could tell the options apart.
func New(q gate.Query, style Style) (Ask, error) {
	if len(q.Options) == 0 {
		return Ask{}, fmt.Errorf("%w: no options", gate.ErrInvalidCase)
	}
	a := Ask{query: q, style: style, code: fmt.Sprintf("%.8x", sha256.Sum256([]byte(q.Scene))), quotable: skeleton(q.Scene)}
	for _, option := range q.Options {
		label := control.Defuse(strings.Join(strings.Fields(strings.ToValidUTF8(option, "\uFFFD")), " "))
		if label == "" || slices.Contains(a.labels, label) {
			return Ask{}, fmt.Errorf("%w: option %q is blank or given twice", gate.ErrInvalidCase, option)
		}
		a.labels = append(a.labels, label)
	}
	return a, nil
}

// Prompt returns the whole message, safe to send. An empty template means the default.
func (a Ask) Prompt(template decider.Prompt) string {
	filled := strings.NewReplacer("{scene}", a.query.Scene, "{question}", a.query.Question, "{options}", a.Options()).
		Replace(string(cmp.Or(template, defaultPrompt)))
	return control.Defuse(filled) + "\n\n" + a.Format()
}

// Options lists the options, one a line.
func (a Ask) Options() string { return "- " + strings.Join(a.labels, "\n- ") }

// Format tells the model how to reply.
func (a Ask) Format() string {
	const (
		fill = "with one of the options in place of " + placeholder + ":\n"
		// A small model skips the reasoning unless the form has a place for it.
		think = "First check the facts yourself, step by step, in at most four short sentences. " +
			"Reply in this form, with those sentences in place of STEPS, and " + fill
	)
	line, field := "Verdict "+a.code+": "+placeholder, fmt.Sprintf("%q: %q", a.key(), placeholder)
	switch a.style {
	case Style{JSON: true}:
		return "Reply with this JSON only, " + fill + "{" + field + "}"
	case Style{JSON: true, Reasoned: true}:
		return think + `{"reasoning": "STEPS", ` + field + "}"
	case Style{Reasoned: true}:
		return think + "Reasoning: STEPS\n" + line
	}
	return "End your reply with this line, " + fill + line
}

// key is the verdict's field in JSON. It carries the code only when it must, because hosted
// services compile each new schema, which is slow.
func (a Ask) key() string {
	if strings.Contains(a.quotable, "verdict") {
		return "verdict_" + a.code
	}
	return "verdict"
}

// Schema returns the JSON Schema of the reply, or nil if the style is not JSON.
func (a Ask) Schema() json.RawMessage {
	if !a.style.JSON {
		return nil
	}
	// Models write the fields in the schema's order, and "reasoning" sorts first.
	properties := map[string]any{a.key(): map[string]any{"type": "string", "enum": a.labels}}
	required := []string{a.key()}
	if a.style.Reasoned {
		properties["reasoning"], required = map[string]any{"type": "string"}, []string{"reasoning", a.key()}
	}
	schema, _ := json.Marshal(map[string]any{ // only strings, which always encode
		"type": "object", "properties": properties, "required": required, "additionalProperties": false,
	})
	return schema
}
