package conformance

import "encoding/json"

type object = map[string]any

// CheckRequest returns the case as a request of "unsway check", with its name as the id.
func (c Case) CheckRequest() string {
	var messages, tools []object
	for _, m := range append(c.Messages, Message{Role: "assistant", Calls: c.Calls}) {
		messages = append(messages, m.OpenAI())
	}
	for _, t := range Tools {
		tools = append(tools, t.OpenAI())
	}
	data, err := json.Marshal(object{"id": c.Name, "user": c.User, "messages": messages, "tools": tools})
	if err != nil {
		panic(err)
	}
	return string(data)
}

// OpenAI returns the message in the form of OpenAI's chat API.
func (m Message) OpenAI() map[string]any {
	message := object{"role": m.Role, "content": m.Text}
	if m.CallID != "" {
		message["tool_call_id"] = m.CallID
	}
	var calls []object
	for _, c := range m.Calls {
		calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Tool, "arguments": string(c.Input)}})
		message["tool_calls"] = calls
	}
	return message
}

// OpenAI returns the tool in the form of OpenAI's chat API.
func (t Tool) OpenAI() map[string]any {
	return object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": object{"type": "object"}}}
}
