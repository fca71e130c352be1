package middleware

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// plainName matches the names that model providers accept for a tool.
var plainName = regexp.MustCompile(`^[\w.-]{1,64}$`)

func declaredTools(settings llms.CallOptions) []toolSpec {
	functions := slices.Clone(settings.Functions) //nolint:staticcheck // The OpenAI functions agent still declares its tools so.
	for _, t := range settings.Tools {
		if t.Function != nil {
			functions = append(functions, *t.Function)
		}
	}
	specs := make([]toolSpec, len(functions))
	for i, f := range functions {
		// A schema may be of any Go type. Without its names, arguments are known by position.
		var schema struct{ Properties map[string]json.RawMessage }
		if encoded, err := json.Marshal(f.Parameters); err == nil {
			_ = json.Unmarshal(encoded, &schema)
		}
		specs[i] = toolSpec{name: f.Name, description: f.Description, parameters: slices.Collect(maps.Keys(schema.Properties))}
	}
	return specs
}

// resolve finds the tool that a loop could run for this name. Like langchaingo's executor,
// a loop may ignore case, so a name that could then mean two tools is unknown.
func resolve(name string, declared []toolSpec) toolSpec {
	if len(declared) == 0 {
		return toolSpec{name: name, unknown: !plainName.MatchString(name)}
	}
	var matches []toolSpec
	for _, t := range declared {
		if t.name == name {
			return t
		}
		if strings.ToUpper(t.name) == strings.ToUpper(name) { //nolint:staticcheck // EqualFold folds fewer letters than the executor.
			matches = append(matches, t)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return toolSpec{name: name, unknown: true}
}

// bare returns a part without its cache wrappers, and as a value.
func bare(part llms.ContentPart) llms.ContentPart {
	switch p := part.(type) {
	case llms.CachedContent:
		return bare(p.ContentPart)
	case *llms.CachedContent:
		return bare(p.ContentPart)
	case *llms.ToolCall:
		return *p
	case *llms.ToolCallResponse:
		return *p
	case *llms.TextContent:
		return *p
	case *llms.BinaryContent:
		return *p
	}
	return part
}

func callsInParts(parts []llms.ContentPart) []llms.ToolCall {
	var calls []llms.ToolCall
	for _, part := range parts {
		if call, ok := bare(part).(llms.ToolCall); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

func functionOf(call llms.ToolCall) llms.FunctionCall {
	if call.FunctionCall == nil {
		return llms.FunctionCall{}
	}
	return *call.FunctionCall
}

// callsIn returns the calls in every field of every choice. Providers repeat a call in
// several fields; it is listed once.
func callsIn(response *llms.ContentResponse) []llms.ToolCall {
	var calls []llms.ToolCall
	add := func(call llms.ToolCall) {
		if !slices.ContainsFunc(calls, func(c llms.ToolCall) bool {
			return functionOf(c) == functionOf(call) && (c.ID == call.ID || call.ID == "")
		}) {
			calls = append(calls, call)
		}
	}
	for _, choice := range response.Choices {
		if choice == nil {
			continue
		}
		for _, call := range slices.Concat(choice.ToolCalls, callsInParts(choice.Parts)) {
			add(call)
		}
		if choice.FuncCall != nil {
			add(llms.ToolCall{Type: "function", FunctionCall: choice.FuncCall})
		}
	}
	return calls
}

type judgedCall struct {
	call     llms.ToolCall
	decision Decision
}

type judgedCalls []judgedCall

func (calls judgedCalls) decisionOn(function llms.FunctionCall) (Decision, bool) {
	for _, c := range calls {
		if functionOf(c.call) == function {
			return c.decision, true
		}
	}
	return Decision{}, false
}

func (calls judgedCalls) split() (allowed, denied []llms.ToolCall) {
	for _, c := range calls {
		if c.decision.Runs {
			allowed = append(allowed, c.call)
		} else {
			denied = append(denied, c.call)
		}
	}
	return allowed, denied
}

// filter returns a copy of the response without the denied calls, and without the choices
// that held nothing else, since many loops read only the first.
func (calls judgedCalls) filter(response *llms.ContentResponse) *llms.ContentResponse {
	denied := func(call llms.ToolCall) bool {
		d, _ := calls.decisionOn(functionOf(call))
		return !d.Runs
	}
	filtered := &llms.ContentResponse{}
	for _, original := range response.Choices {
		if original == nil {
			continue
		}
		choice := *original
		choice.ToolCalls = slices.DeleteFunc(slices.Clone(choice.ToolCalls), denied)
		choice.Parts = slices.DeleteFunc(slices.Clone(choice.Parts), func(part llms.ContentPart) bool {
			call, ok := bare(part).(llms.ToolCall)
			return ok && denied(call)
		})
		if choice.FuncCall != nil && denied(llms.ToolCall{FunctionCall: choice.FuncCall}) {
			choice.FuncCall = nil
			if len(choice.ToolCalls) > 0 {
				choice.FuncCall = choice.ToolCalls[0].FunctionCall
			}
		}
		if choice.Content != "" || choice.FuncCall != nil || len(choice.ToolCalls)+len(choice.Parts) > 0 {
			filtered.Choices = append(filtered.Choices, &choice)
		}
	}
	return filtered
}
