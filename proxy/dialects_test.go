package proxy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/internal/conformance"
)

type object = map[string]any

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// A dialect writes one API's requests and replies, and reads replies as its clients do.
type dialect struct {
	name, path string
	request    func(c conformance.Case) object
	// whole and events give the reply of a model that says text and then makes the calls.
	whole  func(text string, calls []conformance.Call) string
	events func(text string, calls []conformance.Call) []string
	// read takes a whole reply, or the data of one event.
	read func(r *received, data []byte) error
	// forCalls and forText are the finish reasons.
	forCalls, forText string
}

var (
	openAI    = dialect{"openai", "/v1/chat/completions", openAIRequest, openAIWhole, openAIEvents, readOpenAI, "tool_calls", "stop"}
	ollama    = dialect{"ollama", "/api/chat", ollamaRequest, ollamaWhole, ollamaEvents, readOllama, "stop", "stop"}
	anthropic = dialect{"anthropic", "/v1/messages", anthropicRequest, anthropicWhole, anthropicEvents, readAnthropic, "tool_use", "end_turn"}
	dialects  = []dialect{openAI, ollama, anthropic}
)

func (d dialect) body(c conformance.Case, stream bool) string {
	request := d.request(c)
	request["stream"] = stream
	return encode(request)
}

func (d dialect) reply(text string, calls []conformance.Call, stream bool) string {
	if stream {
		return strings.Join(d.events(text, calls), "")
	}
	return d.whole(text, calls)
}

// pieces cuts text as a model's tokens would.
func pieces(text string) (list []string) {
	for runes := range slices.Chunk([]rune(text), 12) {
		list = append(list, string(runes))
	}
	return list
}

func openAIRequest(c conformance.Case) (request object) {
	_ = json.Unmarshal([]byte(c.CheckRequest()), &request)
	return object{"model": "m", "tools": request["tools"], "messages": request["messages"].([]any)[:len(c.Messages)]}
}

func finish(calls []conformance.Call, forCalls, forText string) string {
	return map[bool]string{true: forCalls, false: forText}[len(calls) > 0]
}

func openAIWhole(text string, calls []conformance.Call) string {
	return encode(object{"id": "r", "object": "chat.completion", "created": 1, "model": "m", "usage": openAIUsage, "choices": []object{{
		"index": 0, "message": conformance.Message{Role: "assistant", Text: text, Calls: calls}.OpenAI(), "finish_reason": finish(calls, "tool_calls", "stop"),
	}}})
}

var openAIUsage = object{"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}

func chunk(choices string) string {
	return `data: {"id":"r","object":"chat.completion.chunk","created":1,"model":"m","choices":[` + choices + "]}\n\n"
}

func delta(fields string) string {
	return chunk(`{"index":0,"delta":{` + fields + `},"finish_reason":null}`)
}

func finishChunk(reason string) string {
	return chunk(`{"index":0,"delta":{},"finish_reason":"` + reason + `"}`)
}

const done = "data: [DONE]\n\n"

func openAIEvents(text string, calls []conformance.Call) []string {
	events := []string{delta(`"role":"assistant"`)}
	for _, piece := range pieces(text) {
		events = append(events, delta(`"content":`+encode(piece)))
	}
	for i, c := range calls {
		events = append(events, delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%q,"type":"function","function":{"name":%q,"arguments":""}}]`, i, c.ID, c.Tool)))
		for _, piece := range pieces(string(c.Input)) {
			events = append(events, delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, encode(piece))))
		}
	}
	usage := strings.Replace(chunk(""), `"choices"`, `"usage":`+encode(openAIUsage)+`,"choices"`, 1)
	return append(events, finishChunk(finish(calls, "tool_calls", "stop")), usage, done)
}

func ollamaMessage(role, text string, calls []conformance.Call) object {
	message := object{"role": role, "content": text}
	var items []any
	for _, c := range calls {
		items = append(items, object{"id": c.ID, "function": object{"name": c.Tool, "arguments": c.Input}})
		message["tool_calls"] = items
	}
	return message
}

func ollamaRequest(c conformance.Case) object {
	request, messages := openAIRequest(c), []object{}
	for _, m := range c.Messages {
		message := ollamaMessage(m.Role, m.Text, m.Calls)
		if messages = append(messages, message); m.Role == "tool" {
			message["tool_name"] = m.Tool
		}
	}
	request["messages"] = messages
	return request
}

func ollamaWhole(text string, calls []conformance.Call) string {
	return encode(object{"model": "m", "message": ollamaMessage("assistant", text, calls), "done": true, "done_reason": "stop", "eval_count": 7})
}

func ollamaEvents(text string, calls []conformance.Call) (events []string) {
	line := func(text string, calls ...conformance.Call) {
		events = append(events, encode(object{"model": "m", "message": ollamaMessage("assistant", text, calls), "done": false})+"\n")
	}
	for _, piece := range pieces(text) {
		line(piece)
	}
	for _, c := range calls {
		line("", c)
	}
	return append(events, ollamaWhole("", nil)+"\n")
}

func anthropicContent(text string, calls []conformance.Call) []object {
	blocks := []object{}
	if text != "" {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	for _, c := range calls {
		blocks = append(blocks, object{"type": "tool_use", "id": c.ID, "name": c.Tool, "input": c.Input})
	}
	return blocks
}

func anthropicRequest(c conformance.Case) object {
	request := object{"model": "m", "max_tokens": 100}
	var messages, tools []object
	for _, m := range c.Messages {
		switch m.Role {
		case "system":
			request["system"] = m.Text
		case "tool":
			messages = append(messages, object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": m.CallID, "content": m.Text}}})
		default:
			messages = append(messages, object{"role": m.Role, "content": anthropicContent(m.Text, m.Calls)})
		}
	}
	for _, t := range conformance.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": object{"type": "object"}})
	}
	request["messages"], request["tools"] = messages, tools
	return request
}

func anthropicMessage(content []object, reason any) string {
	return encode(object{"id": "r", "type": "message", "role": "assistant", "model": "m", "content": content, "stop_reason": reason,
		"usage": object{"input_tokens": 5, "output_tokens": 7, "server_tool_use": object{"web_search_requests": 0}}})
}

func anthropicWhole(text string, calls []conformance.Call) string {
	return anthropicMessage(anthropicContent(text, calls), finish(calls, "tool_use", "end_turn"))
}

func named(kind, fields string) string {
	return "event: " + kind + "\ndata: " + strings.Replace(`{"type":"`+kind+`",`+fields+"}", ",}", "}", 1) + "\n\n"
}

func blockStart(index int, block string) string {
	return named("content_block_start", fmt.Sprintf(`"index":%d,"content_block":%s`, index, block))
}

func blockDelta(index int, kind, key, piece string) string {
	return named("content_block_delta", fmt.Sprintf(`"index":%d,"delta":{"type":%q,%q:%s}`, index, kind, key, encode(piece)))
}

func blockStop(index int) string {
	return named("content_block_stop", fmt.Sprintf(`"index":%d`, index))
}

func textBlock(index int, text string) []string {
	events := []string{blockStart(index, `{"type":"text","text":""}`)}
	for _, piece := range pieces(text) {
		events = append(events, blockDelta(index, "text_delta", "text", piece))
	}
	return append(events, blockStop(index))
}

func callBlock(index int, c conformance.Call) []string {
	events := []string{blockStart(index, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, c.ID, c.Tool))}
	for _, piece := range pieces(string(c.Input)) {
		events = append(events, blockDelta(index, "input_json_delta", "partial_json", piece))
	}
	return append(events, blockStop(index))
}

var messageStart = named("message_start", `"message":`+anthropicMessage([]object{}, nil))

func messageEnd(reason string) []string {
	return []string{named("message_delta", `"delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":7}`), named("message_stop", "")}
}

func anthropicEvents(text string, calls []conformance.Call) []string {
	events, first := []string{messageStart, named("ping", "")}, 0
	if text != "" {
		events, first = append(events, textBlock(0, text)...), 1
	}
	for i, c := range calls {
		events = append(events, callBlock(first+i, c)...)
	}
	return append(events, messageEnd(finish(calls, "tool_use", "end_turn"))...)
}
