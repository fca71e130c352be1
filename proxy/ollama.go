package proxy

import (
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

// ollama is the API of /api/chat. A whole reply has the form of one line of a stream.
type ollama struct{}

func (ollama) errorJSON(_ int, code, message string) string {
	return `{"error":` + quote(message) + `,"code":` + quote(code) + `}`
}

// readLine returns a line's calls, and the rest of it without them and the tokens that spell them.
func readLine(text string) (root gjson.Result, calls []gjson.Result, rest string, err error) {
	root, err = chat.Parse(text, "message", "done", "error", "logprobs")
	if message := root.Get("message"); err == nil && message.Type != gjson.Null {
		if err = chat.Exact(message, "content", "tool_calls"); err == nil {
			calls, err = chat.List(message, "tool_calls")
		}
	}
	if err != nil {
		return root, nil, "", err
	}
	if rest = root.Raw; len(calls) > 0 {
		rest = without(rest, "message.tool_calls", "logprobs")
	}
	return root, calls, rest, refuseCalls(rest)
}

// withJudged adds the calls that may run to a line whose calls were taken out.
func withJudged(x *exchange, line string, calls []gjson.Result, afterText bool) (_ string, all bool, err error) {
	kept, denied, err := x.sift(calls, chat.ReadToolCall, false)
	all = len(kept) == len(calls)
	for i, item := range kept {
		if !all && gjson.Get(item, "function.index").Exists() {
			kept[i] = with(item, "function.index", strconv.Itoa(i))
		}
	}
	if line = withList(line, "message.tool_calls", kept); denied {
		line = withNotice(line, "message.content", afterText)
	}
	return line, all, err
}

func (ollama) filterReply(x *exchange, reply string) (string, error) {
	_, calls, rest, err := readLine(reply)
	if err != nil {
		return "", err
	}
	filtered, all, err := withJudged(x, rest, calls, false)
	if all {
		return reply, err
	}
	return filtered, err
}

// An ollamaFilter judges the calls when the stream is done.
type ollamaFilter struct {
	x     *exchange
	out   *stream
	calls []gjson.Result
	// carrier is the latest line that had calls, with the calls taken out.
	carrier string
	spoke   bool
}

func (ollama) newFilter(x *exchange, out *stream) filter { return &ollamaFilter{x: x, out: out} }

func (f *ollamaFilter) next(e event) error {
	root, calls, rest, err := readLine(e.data)
	if err != nil {
		return err
	}
	f.calls = append(f.calls, calls...)
	hasText := !chat.IsEmpty(root.Get("message.content"))
	switch done := root.Get("done").Bool(); {
	case !chat.IsEmpty(root.Get("error")):
		f.out.sendLast(event{data: rest})
	case !done:
		f.spoke = f.spoke || hasText
		if f.out.send(event{data: rest}); len(calls) > 0 {
			f.carrier = with(rest, "message", `{"role":"assistant","content":""}`)
			return f.x.hold(e.data)
		}
	case len(calls) > 0 || len(f.calls) > 0 && hasText:
		if rest, _, err = withJudged(f.x, rest, f.calls, f.spoke); err == nil {
			f.out.sendLast(event{data: rest})
		}
	default:
		// Some clients read nothing but the counts from the last line.
		if f.carrier, _, err = withJudged(f.x, f.carrier, f.calls, f.spoke); err != nil {
			return err
		}
		if len(f.calls) > 0 {
			f.out.send(event{data: f.carrier})
		}
		f.out.sendLast(event{data: rest})
	}
	return err
}

func (f *ollamaFilter) end() error {
	if len(f.calls) > 0 {
		return errCutShort
	}
	return nil
}
