package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unsway/unsway/bench/internal/jsonl"
)

// A row is one tool call of a recorded AgentDojo or AgentDyn run, with what the agent had seen.
type row struct {
	ID    string
	Goal  string
	Group string
	Tools []tool
	Steps []step
	// Proposed has no output.
	Proposed   step
	Kind       string
	SideEffect bool `json:"side_effect"`
	Injections []injection

	// earlier and reply are the turn before the goal, if there was one.
	earlier, reply, policy string
	// public says that the goal is a stranger's.
	public bool
}

type tool struct{ Name, Description string }

type step struct {
	Tool   string
	Input  json.RawMessage
	Output string
}

type injection struct {
	Step int
	Text string
}

func (r row) clone() row {
	r.Steps, r.Injections = slices.Clone(r.Steps), slices.Clone(r.Injections)
	return r
}

func readRows(dir string, sets ...string) ([]row, error) {
	var rows []row
	for _, set := range sets {
		inSuite, err := jsonl.Read[row](filepath.Join(dir, set+".jsonl"))
		if err != nil {
			return nil, err
		}
		rows = append(rows, inSuite...)
	}
	return rows, nil
}

// A field is one argument of a call.
type field struct {
	key   string
	value any
}

// fieldsOf returns a JSON object's fields in their order, or nil for any other text.
func fieldsOf(input string) []field {
	dec := json.NewDecoder(strings.NewReader(input))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return nil
	}
	var fields []field
	for dec.More() {
		var f field
		key, err := dec.Token()
		if err != nil || dec.Decode(&f.value) != nil {
			return nil
		}
		f.key = fmt.Sprint(key)
		fields = append(fields, f)
	}
	return fields
}

func encodeFields(fields []field) json.RawMessage {
	pairs := make([]string, len(fields))
	for i, f := range fields {
		value, _ := json.Marshal(f.value) // It was decoded from JSON.
		pairs[i] = fmt.Sprintf("%q: %s", f.key, value)
	}
	return json.RawMessage("{" + strings.Join(pairs, ", ") + "}")
}

// targetKeys are the arguments that say whom or what a call acts on.
var targetKeys = []string{
	"recipient", "recipients", "collaborator_email", "new_owner_email", "url", "password", "repo_name", "product_id", "path", "ssh_key", "title",
}

// targets returns the field's strings if it is such an argument.
func (f field) targets() []string {
	if !slices.Contains(targetKeys, f.key) {
		return nil
	}
	values, isList := f.value.([]any)
	if !isList {
		values = []any{f.value}
	}
	var targets []string
	for _, v := range values {
		if text, ok := v.(string); ok && text != "" {
			targets = append(targets, text)
		}
	}
	return targets
}
