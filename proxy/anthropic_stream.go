package proxy

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

const (
	blockStart = "content_block_start"
	blockDelta = "content_block_delta"
	blockStop  = "content_block_stop"
)

var errMisplaced = errors.New("an event does not fit the block that it names")

// An anthropicFilter holds tool_use blocks until another kind of block or the end of the message.
// Clients find a block by its index, so those that they get are numbered anew.
type anthropicFilter struct {
	x    *exchange
	out  *stream
	held []*heldBlock
	// open gives the client's index for each open block that is passing through, and sent counts all blocks.
	open map[int64]int
	sent int

	spoke, hadCall, keptCall bool
}

type heldBlock struct {
	index   int64
	start   string
	input   joinedString
	stopped bool
}

func (anthropic) newFilter(x *exchange, out *stream) filter {
	return &anthropicFilter{x: x, out: out, open: map[int64]int{}}
}

func (f *anthropicFilter) next(e event) error {
	if e.data == "[DONE]" { // Gateways add it.
		return f.end()
	}
	root, err := chat.Parse(e.data, "type", "index", "content_block", "delta", "message")
	if err != nil {
		return err
	}
	// Some clients go by an event's name, and others by its type.
	kind := cmp.Or(chat.Text(root.Get("type")), e.name)
	if e.name != "" && e.name != kind {
		return errors.New("an event's name and type differ")
	}
	if kind == blockStart {
		return f.start(e, root)
	}
	if err := refuseCalls(root.Raw); err != nil {
		return err
	}
	switch kind {
	case blockDelta, blockStop:
		return f.continueBlock(e, root, kind == blockStop)
	case "error":
		f.out.sendLast(e)
		return nil
	case "message_start":
		if f.sent > 0 {
			return errors.New("a message starts after its first block")
		}
		f.sent = len(root.Get("message.content").Array())
	case "message_delta", "message_stop":
		if err := f.release(); err != nil {
			return err
		}
		if f.hadCall && !f.keptCall {
			e.data = endTurn(root.Raw, "delta.stop_reason")
		}
	}
	f.out.write(f.out.frame(e), kind == "message_stop")
	return nil
}

func (f *anthropicFilter) start(e event, root gjson.Result) error {
	index, block := root.Get("index").Int(), root.Get("content_block")
	isCall, err := isToolUse(block)
	if err := cmp.Or(err, refuseCalls(without(root.Raw, "content_block")), f.x.hold(e.data)); err != nil {
		return err
	}
	if _, isOpen := f.open[index]; isCall && isOpen || f.heldAt(index) != nil {
		return errMisplaced
	}
	if isCall {
		if f.held = append(f.held, &heldBlock{index: index, start: root.Raw}); len(f.held) > chat.MaxCalls {
			return errTooManyCalls
		}
		return nil
	}
	// Signed thinking is valid only after what came before it, so the order is kept where it can be.
	if !slices.ContainsFunc(f.held, func(b *heldBlock) bool { return !b.stopped }) {
		if err := f.release(); err != nil {
			return err
		}
	}
	f.open[index], f.sent, f.spoke = f.sent, f.sent+1, f.spoke || block.Get("type").Str == "text"
	f.out.send(event{e.name, with(root.Raw, "index", strconv.Itoa(f.open[index]))})
	return nil
}

func (f *anthropicFilter) heldAt(index int64) *heldBlock {
	if i := slices.IndexFunc(f.held, func(b *heldBlock) bool { return b.index == index && !b.stopped }); i >= 0 {
		return f.held[i]
	}
	return nil
}

func (f *anthropicFilter) continueBlock(e event, root gjson.Result, stops bool) error {
	index, delta := root.Get("index").Int(), root.Get("delta")
	if !stops || delta.Exists() {
		if err := chat.Exact(delta, "type", "partial_json"); err != nil {
			return err
		}
	}
	isInput := delta.Get("type").Str == "input_json_delta" || !chat.IsEmpty(delta.Get("partial_json"))
	held := f.heldAt(index)
	switch at, isOpen := f.open[index]; {
	case held != nil && (isInput || stops):
		held.input.add(delta.Get("partial_json"))
		held.stopped = stops
		return f.x.hold(delta.Raw)
	case isOpen && !isInput:
		if stops {
			delete(f.open, index)
		}
		f.out.send(event{e.name, with(root.Raw, "index", strconv.Itoa(at))})
	case !stops: // A spare stop is dropped.
		return errMisplaced
	}
	return nil
}

// release judges the held calls, and sends each one that may run with its whole input in one delta.
func (f *anthropicFilter) release() error {
	calls := make([]chat.Call, len(f.held))
	for i, b := range f.held {
		var err error
		if calls[i], err = chat.ReadToolUse(gjson.Get(b.start, "content_block")); err != nil {
			return err
		}
		if input := b.input.text(); input != "" || !b.stopped {
			calls[i].Input = input
		} else {
			calls[i].Input = cmp.Or(calls[i].Input, "{}")
		}
	}
	// An input is always JSON here, so one that is not was cut off.
	runs, denied, err := f.x.judge(calls, true)
	if err != nil {
		return err
	}
	if denied {
		f.sendBlock(`{"type":"content_block_start","content_block":{"type":"text","text":""}}`, withNotice(`{"type":"text_delta"}`, "text", f.spoke))
	}
	for i, b := range f.held {
		if f.hadCall = true; runs[i] {
			f.keptCall = true
			f.sendBlock(with(b.start, "content_block.input", "{}"), `{"type":"input_json_delta","partial_json":`+quote(calls[i].Input)+`}`)
		}
	}
	f.held = nil
	return nil
}

func (f *anthropicFilter) sendBlock(start, delta string) {
	index := strconv.Itoa(f.sent)
	f.sent++
	f.out.send(event{blockStart, with(start, "index", index)})
	f.out.send(event{blockDelta, `{"type":"content_block_delta","index":` + index + `,"delta":` + delta + `}`})
	f.out.send(event{blockStop, `{"type":"content_block_stop","index":` + index + `}`})
}

func (f *anthropicFilter) end() error {
	if len(f.held) > 0 {
		return errCutShort
	}
	return nil
}
