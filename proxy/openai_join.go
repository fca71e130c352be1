package proxy

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

// joinedCalls are the calls of one streamed choice, put together from their pieces.
type joinedCalls []*joinedCall

type joinedCall struct {
	index int64
	// kind and inputKey say where the name and the input stand in the item.
	id, name, kind, inputKey string
	input                    joinedString
	// item has the call's other fields, each from the first piece that gave it.
	item string
}

func (calls *joinedCalls) add(x *exchange, pieces []gjson.Result) error {
	for _, piece := range pieces {
		if err := cmp.Or(x.hold(piece.Raw), chat.Exact(piece, chat.ToolCallKeys...)); err != nil {
			return err
		}
		kind, inputKey := chat.InputPath(piece)
		function := piece.Get(kind)
		if function.Type != gjson.Null {
			if err := chat.Exact(function, chat.FunctionKeys...); err != nil {
				return err
			}
		}
		id, name, input := chat.Text(piece.Get("id")), chat.Text(function.Get("name")), function.Get(inputKey)
		c := calls.continued(piece.Get("index").Int(), id, name, input.Str)
		if c == nil {
			c = &joinedCall{index: piece.Get("index").Int(), item: "{}"}
			if *calls = append(*calls, c); len(*calls) > chat.MaxCalls {
				return errTooManyCalls
			}
		}
		if !chat.IsEmpty(function) {
			if cmp.Or(c.kind, kind) != kind {
				return errors.New("a tool call changes its type")
			}
			c.kind, c.inputKey = kind, inputKey
		}
		// Some servers repeat the name in every piece.
		if c.id = cmp.Or(c.id, id); name != c.name {
			c.name += name
		}
		c.input.add(input)
		c.keepFields("", piece, kind)
		c.keepFields(kind+".", function, "name", inputKey)
	}
	return nil
}

// continued returns the call that a piece belongs to, or nil if it begins one. Some servers give
// every call the index 0, so a named piece also begins a call if it has another id or a second input.
func (calls joinedCalls) continued(index int64, id, name, input string) *joinedCall {
	var latest *joinedCall
	for _, c := range slices.Backward(calls) {
		if c.index != index {
			continue
		}
		if latest == nil || id != "" && c.id == id {
			latest = c
		}
		if id == "" || c.id == id {
			break
		}
	}
	if latest != nil && name != "" && latest.name != "" &&
		(id != "" && id != latest.id || strings.HasPrefix(input, "{") && chat.IsJSON(latest.input.text())) {
		return nil
	}
	return latest
}

func (c *joinedCall) keepFields(prefix string, piece gjson.Result, except ...string) {
	piece.ForEach(func(key, value gjson.Result) bool {
		path := prefix + gjson.Escape(key.Str)
		if key.Str != "" && !slices.Contains(except, key.Str) && !chat.IsEmpty(value) && !gjson.Get(c.item, path).Exists() {
			c.item = with(c.item, path, value.Raw)
		}
		return true
	})
}

// items returns the calls as a whole reply would have them.
func (calls joinedCalls) items() (items []gjson.Result) {
	for _, c := range calls {
		kind := cmp.Or(c.kind, "function")
		named := with(c.item, kind+".name", quote(c.name))
		items = append(items, gjson.Parse(with(named, kind+"."+cmp.Or(c.inputKey, "arguments"), c.input.json())))
	}
	return items
}
