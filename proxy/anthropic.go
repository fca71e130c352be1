package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

// anthropic is the API of /v1/messages.
type anthropic struct{}

var anthropicErrors = map[int]string{
	http.StatusBadRequest: "invalid_request_error", http.StatusMethodNotAllowed: "invalid_request_error",
	http.StatusUnsupportedMediaType: "invalid_request_error", http.StatusUnauthorized: "authentication_error",
	http.StatusForbidden: "permission_error", http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusTooManyRequests: "rate_limit_error", http.StatusGatewayTimeout: "timeout_error",
}

func (anthropic) errorJSON(status int, code, message string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s,"code":%q}}`, cmp.Or(anthropicErrors[status], "api_error"), quote(message), code)
}

// isToolUse refuses a block that is no tool_use and yet has a tool's input, as those of the tools that the provider runs do.
func isToolUse(block gjson.Result) (bool, error) {
	if err := chat.Exact(block, chat.ToolUseKeys...); err != nil {
		return false, err
	}
	if block.Get("type").Str == "tool_use" {
		return true, nil
	}
	if !chat.IsEmpty(block.Get("input")) {
		return false, errStrayCall
	}
	return false, refuseCalls(block.Raw)
}

// endTurn changes the stop reason at path for a reply that has no call left.
func endTurn(object, path string) string {
	if gjson.Get(object, path).Str != "tool_use" {
		return object
	}
	return with(object, path, `"end_turn"`)
}

func (anthropic) filterReply(x *exchange, reply string) (string, error) {
	root, err := chat.Parse(reply, "content", "stop_reason")
	if err != nil {
		return "", err
	}
	blocks, err := chat.List(root, "content")
	if err := cmp.Or(err, refuseCalls(without(root.Raw, "content"))); err != nil {
		return "", err
	}
	var calls []gjson.Result
	isCall := make([]bool, len(blocks))
	for i, block := range blocks {
		if isCall[i], err = isToolUse(block); err != nil {
			return "", err
		} else if isCall[i] {
			calls = append(calls, block)
		}
	}
	kept, denied, err := x.sift(calls, chat.ReadToolUse, false)
	if err != nil || len(kept) == len(calls) {
		return reply, err
	}
	if reply = root.Raw; len(kept) == 0 {
		reply = endTurn(reply, "stop_reason")
	}
	var content []string
	for i, block := range blocks {
		// The notice precedes all calls, as their results must follow them directly.
		if denied && i == slices.Index(isCall, true) {
			content = append(content, noticePart)
		}
		if !isCall[i] {
			content = append(content, block.Raw)
		} else if len(kept) > 0 && kept[0] == block.Raw {
			content, kept = append(content, block.Raw), kept[1:]
		}
	}
	return with(reply, "content", list(content...)), nil
}
