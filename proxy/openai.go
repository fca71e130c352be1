package proxy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

// openAI is the API of /v1/chat/completions.
type openAI struct{}

func (openAI) errorJSON(status int, code, message string) string {
	kind := map[bool]string{false: "invalid_request_error", true: "server_error"}[status >= 500]
	return fmt.Sprintf(`{"error":{"message":%s,"type":%q,"param":null,"code":%q}}`, quote(message), kind, code)
}

// A choice is one of a reply's answers, or a piece of one, with its calls taken out.
type choice struct {
	gjson.Result
	calls choiceCalls
	// rest is the choice without its calls, and without the tokens that spell them.
	rest string
}

// choiceCalls are the items of "tool_calls", and the older "function_call" in the form of one.
type choiceCalls struct{ tools, function []gjson.Result }

func (c choiceCalls) count() int { return len(c.tools) + len(c.function) }

// readChoices reads a reply, whose choices have a "message", or a chunk, whose choices have a "delta".
func readChoices(text, key string) (root gjson.Result, choices []choice, err error) {
	if root, err = chat.Parse(text, "choices", "usage", "error"); err != nil {
		return root, nil, err
	}
	items, err := chat.List(root, "choices")
	if err != nil {
		return root, nil, err
	}
	rests, changed := make([]string, len(items)), false
	for i, item := range items {
		c, err := readChoice(item, key)
		if err != nil {
			return root, nil, err
		}
		choices, rests[i], changed = append(choices, c), c.rest, changed || c.calls.count() > 0
	}
	if changed {
		text = with(root.Raw, "choices", list(rests...))
	}
	return root, choices, refuseCalls(text)
}

func readChoice(item gjson.Result, key string) (c choice, err error) {
	c = choice{Result: item, rest: item.Raw}
	message := item.Get(key)
	if err := chat.Exact(item, key, "index", "finish_reason", "logprobs"); err != nil || message.Type == gjson.Null {
		return c, err
	}
	if err := chat.Exact(message, "content", "tool_calls", "function_call"); err != nil {
		return c, err
	}
	c.calls.tools, err = chat.List(message, "tool_calls")
	if function := message.Get("function_call"); !chat.IsEmpty(function) {
		c.calls.function = append(c.calls.function, chat.AsToolCall(function))
	}
	if c.calls.count() > 0 {
		c.rest = without(item.Raw, key+".tool_calls", key+".function_call", "logprobs", "token_ids")
	}
	return c, err
}

// A judgedChoice is what the client may have of a choice's calls.
type judgedChoice struct {
	tools, function []string
	denied          bool
	// finish is the JSON of the finish reason that goes with them.
	finish string
}

// judgeChoice judges a choice's calls. The argument ended says that the upstream had finished the choice.
func judgeChoice(x *exchange, calls choiceCalls, finish gjson.Result, ended bool) (j judgedChoice, err error) {
	forCalls := finish.Str == "tool_calls" || finish.Str == "function_call"
	cutOff := !ended || slices.Contains([]string{"length", "content_filter", "error"}, finish.Str)
	var deniedTool, deniedFunction bool
	if j.tools, deniedTool, err = x.sift(calls.tools, chat.ReadToolCall, cutOff); err == nil {
		j.function, deniedFunction, err = x.sift(calls.function, chat.ReadToolCall, cutOff)
	}
	j.denied, j.finish = deniedTool || deniedFunction, cmp.Or(finish.Raw, "null")
	if len(j.tools)+len(j.function) == 0 && (forCalls || finish.Str == "") {
		j.finish = `"stop"`
	}
	return j, err
}

func (openAI) filterReply(x *exchange, reply string) (string, error) {
	root, choices, err := readChoices(reply, "message")
	if err != nil || !slices.ContainsFunc(choices, func(c choice) bool { return c.calls.count() > 0 }) {
		return reply, err
	}
	filtered := make([]string, len(choices))
	for i, c := range choices {
		j, err := judgeChoice(x, c.calls, c.Get("finish_reason"), true)
		if err != nil {
			return "", err
		}
		if filtered[i] = c.Raw; len(j.tools)+len(j.function) == c.calls.count() {
			continue
		}
		filtered[i] = with(withList(c.rest, "message.tool_calls", j.tools), "finish_reason", j.finish)
		for _, item := range j.function {
			filtered[i] = with(filtered[i], "message.function_call", gjson.Get(item, "function").Raw)
		}
		if j.denied {
			filtered[i] = withNotice(filtered[i], "message.content", false)
		}
	}
	return with(root.Raw, "choices", list(filtered...)), nil
}
