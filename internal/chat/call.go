package chat

import (
	"cmp"
	"errors"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// MaxCalls is the most tool calls that one message may propose.
const MaxCalls = 256

// A Call is a tool call as the model wrote it.
type Call struct{ ID, Name, Input string }

// The keys that the calls of the APIs are read from.
var (
	// ToolCallKeys are those of an item of "tool_calls", and FunctionKeys those of its "function" or "custom".
	ToolCallKeys = []string{"id", "index", "type", "function", "custom"}
	FunctionKeys = []string{"name", "arguments", "input"}
	// ToolUseKeys are those of Anthropic's tool_use block.
	ToolUseKeys = []string{"type", "id", "name", "input"}
)

// ReadToolCall reads an item of OpenAI's or Ollama's "tool_calls".
func ReadToolCall(item gjson.Result) (Call, error) {
	if err := Exact(item, ToolCallKeys...); err != nil {
		return Call{}, err
	}
	kind, input := InputPath(item)
	other := map[string]string{"function": "custom", "custom": "function"}[kind]
	if cmp.Or(Text(item.Get("type")), kind) != kind || !IsEmpty(item.Get(other)) {
		return Call{}, errors.New(`a tool call must be either of type "function" or of type "custom"`)
	}
	if !item.Get(kind).IsObject() {
		return Call{}, errors.New(`a tool call needs "function", with its "name" and "arguments"`)
	}
	return readCall(item.Get("id"), item.Get(kind), input, FunctionKeys)
}

// InputPath returns the key of the object in a tool call that has its name, and the key of the input in that.
func InputPath(item gjson.Result) (kind, input string) {
	if !IsEmpty(item.Get("custom")) {
		return "custom", "input"
	}
	return "function", "arguments"
}

// AsToolCall returns OpenAI's older "function_call" as an item of "tool_calls".
func AsToolCall(function gjson.Result) gjson.Result {
	return gjson.Parse(`{"function":` + function.Raw + `}`)
}

// ReadToolUse reads Anthropic's tool_use block.
func ReadToolUse(block gjson.Result) (Call, error) {
	return readCall(block.Get("id"), block, "input", ToolUseKeys)
}

func readCall(id, object gjson.Result, input string, keys []string) (Call, error) {
	if err := Exact(object, keys...); err != nil {
		return Call{}, err
	}
	if !utf8.ValidString(object.Raw) {
		return Call{}, errors.New("a tool call is not UTF-8 text")
	}
	for _, key := range []string{"arguments", "input", "parameters", "args"} {
		if key != input && !IsEmpty(object.Get(key)) {
			return Call{}, errors.New(`a tool call must have its input under "` + input + `"`)
		}
	}
	return Call{ID: Text(id), Name: Text(object.Get("name")), Input: Text(object.Get(input))}, nil
}
