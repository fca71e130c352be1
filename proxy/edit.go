package proxy

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/wire"
)

// with and without change one value in JSON, and leave all other bytes as they are.
// The library fails only on a path with wildcards, which no caller gives.
func with(object, path, value string) string {
	object, _ = sjson.SetRaw(object, path, value)
	return object
}

func without(object string, paths ...string) string {
	for _, path := range paths {
		object, _ = sjson.Delete(object, path)
	}
	return object
}

// withList sets a list, or removes it if there are no items.
func withList(object, path string, items []string) string {
	if len(items) == 0 {
		return without(object, path)
	}
	return with(object, path, list(items...))
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func quote(text string) string {
	var b strings.Builder
	_ = wire.NewEncoder(&b).Encode(text) // a string always encodes
	return strings.TrimSpace(b.String())
}

// withNotice adds the [Notice] to the content at path, which is a string, a list of parts or null.
func withNotice(object, path string, afterText bool) string {
	content := gjson.Get(object, path)
	if content.IsArray() {
		return with(object, path+".-1", noticePart)
	}
	text := chat.Text(content)
	if afterText || text != "" {
		text += "\n\n"
	}
	return with(object, path, quote(text+Notice))
}

var noticePart = `{"type":"text","text":` + quote(Notice) + `}`

// refuseCalls is the last check on all that the client gets, once the known calls are taken out.
func refuseCalls(rest string) error {
	if chat.HoldsCall(gjson.Parse(rest)) {
		return errStrayCall
	}
	return nil
}

// A joinedString is a JSON string that arrives in pieces. They are joined before they are
// decoded, as a piece can end between the two escapes of one character.
type joinedString struct{ escaped strings.Builder }

func (j *joinedString) add(piece gjson.Result) {
	literal := piece.Raw
	if piece.Type != gjson.String {
		literal = quote(chat.Text(piece))
	}
	j.escaped.WriteString(literal[1 : len(literal)-1])
}

func (j *joinedString) json() string { return `"` + j.escaped.String() + `"` }

func (j *joinedString) text() string { return chat.Text(gjson.Parse(j.json())) }
