package proxy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

// An openAIFilter judges calls at the end of the stream, since some servers send more of them after a finish
// reason. It then sends each call whole, so that no client can join the pieces into a call other than the one
// that was judged.
type openAIFilter struct {
	x       *exchange
	out     *stream
	choices map[int64]*streamedChoice
	holding bool
	// tail are the chunks without choices, such as the token count, that must follow the held calls.
	tail []event
}

type streamedChoice struct {
	tools, function joinedCalls
	spoke           bool
	// chunk is the latest that had a piece of a call or the finish reason, and last the choice in that.
	chunk event
	last  string
	// finish is absent until the model has finished.
	finish gjson.Result
}

func (c *streamedChoice) hasCalls() bool { return len(c.tools)+len(c.function) > 0 }

func (openAI) newFilter(x *exchange, out *stream) filter {
	return &openAIFilter{x: x, out: out, choices: map[int64]*streamedChoice{}}
}

func (f *openAIFilter) next(e event) error {
	if strings.TrimSpace(e.data) == "[DONE]" {
		if err := f.release(); err != nil {
			return err
		}
		f.out.sendLast(event{e.name, "[DONE]"})
		return nil
	}
	root, choices, err := readChoices(e.data, "delta")
	switch failure := root.Get("error"); {
	case err != nil:
		return err
	case !chat.IsEmpty(failure):
		f.out.sendLast(event{e.name, without(root.Raw, "choices")})
		return nil
	case len(choices) == 0 && f.holding:
		f.tail = append(f.tail, e)
		return f.x.hold(e.data)
	}
	var passed []string
	changed, finished := false, false
	for _, c := range choices {
		rest, finishes, err := f.gather(e, c)
		if err != nil {
			return err
		}
		if changed, finished = changed || rest != c.Raw, finished || finishes; rest != "" {
			passed = append(passed, rest)
		}
	}
	if changed {
		e.data = with(root.Raw, "choices", list(passed...))
	}
	if finished {
		e.data = without(e.data, "usage") // It comes with the finish reason, and must be counted once.
	}
	if !changed || len(passed) > 0 {
		f.out.send(e)
	}
	return nil
}

// gather keeps a choice's pieces of calls and, once it has any, its finish reason. It returns what can go ahead.
func (f *openAIFilter) gather(e event, c choice) (rest string, finishes bool, err error) {
	index := c.Get("index").Int()
	s := f.choices[index]
	if s == nil {
		s = &streamedChoice{}
		f.choices[index], err = s, f.x.hold(c.Raw)
	}
	s.spoke = s.spoke || !chat.IsEmpty(c.Get("delta.content"))
	if err == nil {
		err = cmp.Or(s.tools.add(f.x, c.calls.tools), s.function.add(f.x, c.calls.function))
	}
	finish := c.Get("finish_reason")
	if finish.Str != "" {
		s.finish = finish
	}
	if err != nil || !s.hasCalls() {
		return c.rest, false, err
	}
	f.holding = true
	if finish.Str == "" {
		if s.last == "" {
			s.chunk, s.last = event{e.name, without(e.data, "usage")}, `{"index":`+strconv.FormatInt(index, 10)+`}`
		}
		return c.rest, false, nil
	}
	s.chunk, s.last = e, without(c.rest, "logprobs")
	if chat.IsEmpty(gjson.Get(c.rest, "delta")) {
		return "", true, nil
	}
	return with(c.rest, "finish_reason", "null"), true, nil
}

func (f *openAIFilter) end() error {
	for _, c := range f.choices {
		if c.hasCalls() && !c.finish.Exists() {
			return errCutShort
		}
	}
	return f.release()
}

// release sends nothing until every call has its verdict.
func (f *openAIFilter) release() error {
	var chunks []event
	for _, index := range slices.Sorted(maps.Keys(f.choices)) {
		c := f.choices[index]
		if !c.hasCalls() {
			continue
		}
		j, err := judgeChoice(f.x, choiceCalls{c.tools.items(), c.function.items()}, c.finish, c.finish.Exists())
		if err != nil {
			return err
		}
		add := func(delta string) {
			piece := `{"index":` + strconv.FormatInt(index, 10) + `,"delta":` + delta + `,"finish_reason":null}`
			chunks = append(chunks, event{c.chunk.name, with(without(c.chunk.data, "usage"), "choices", list(piece))})
		}
		if j.denied {
			add(withNotice("{}", "content", c.spoke))
		}
		for i, item := range j.tools {
			add(with("{}", "tool_calls", list(with(item, "index", strconv.Itoa(i)))))
		}
		for _, item := range j.function {
			add(with("{}", "function_call", gjson.Get(item, "function").Raw))
		}
		last := with(with(c.last, "delta", "{}"), "finish_reason", j.finish)
		chunks = append(chunks, event{c.chunk.name, with(c.chunk.data, "choices", list(last))})
	}
	for _, e := range append(chunks, f.tail...) {
		f.out.send(e)
	}
	return nil
}
