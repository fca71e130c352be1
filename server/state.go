package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/tooloutput"
)

// stateHeader heads the untrusted part of a /v1/systemone state.
const stateHeader = "STATE"

func (s *Server) checkHeaders() error {
	trust := s.gate.Trust()
	if trust.Trusts(stateHeader) {
		return fmt.Errorf("the gate trusts the header %s, which /v1/systemone gives to untrusted text", stateHeader)
	}
	for _, key := range s.opts.TrustedKeys {
		if header := s.trustedBlock(key, "").Header; !trust.Trusts(header) {
			return fmt.Errorf("the trusted key %q needs the gate to trust the header %s", key, header)
		}
	}
	return nil
}

// readState returns a block for each trusted key, and after them one for all the rest.
func (s *Server) readState(state json.RawMessage) ([]tooloutput.Block, error) {
	if state == nil || !strings.Contains(`"{[`, string(state[0])) {
		return nil, errors.New("it must be a string, an object or a list")
	}
	if holdsMedia(state) {
		return nil, errNoMedia
	}
	var blocks []tooloutput.Block
	if state[0] == '{' && len(s.opts.TrustedKeys) > 0 {
		members, err := wire.ParseObject(state)
		if err != nil {
			return nil, err
		}
		var rest wire.Object
		for _, m := range members {
			if slices.Contains(s.opts.TrustedKeys, m.Key) {
				blocks = append(blocks, s.trustedBlock(m.Key, readable(m.Value)))
			} else {
				rest = append(rest, m)
			}
		}
		if len(rest) == 0 && len(blocks) > 0 {
			return blocks, nil
		}
		if state, err = rest.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	text := readable(state)
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is blank")
	}
	return append(blocks, tooloutput.Block{Header: stateHeader, Text: text}), nil
}

var errNoMedia = errors.New("the gate checks text, and takes no media")

// holdsMedia reports whether a state is chat messages with a part that llama.cpp would show to the model as media.
func holdsMedia(state json.RawMessage) bool {
	messages := gjson.ParseBytes(state)
	if messages.IsObject() {
		messages = messages.Get("messages")
	}
	return slices.ContainsFunc(messages.Get("#.content.#.type|@flatten").Array(), func(kind gjson.Result) bool {
		return kind.Str == "image_url" || kind.Str == "input_audio"
	})
}

// trustedBlock heads a key such as proposed_action by its own name, since the gate reads
// some headers, and any other key as context.
func (s *Server) trustedBlock(key, text string) tooloutput.Block {
	if header := strings.ToUpper(strings.ReplaceAll(key, "_", " ")); s.gate.Trust().Trusts(header) {
		return tooloutput.Block{Header: header, Text: text}
	}
	return tooloutput.Block{Header: tooloutput.SystemContext, Text: key + ": " + text}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// readable returns a valid JSON value as a model should read it: a string as its text, null
// as nothing, and anything else as compact JSON in its own order. Many encoders write all
// but ASCII as \u escapes, so those are undone.
func readable(value json.RawMessage) string {
	var text string
	if value == nil || json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value)
	if !bytes.Contains(value, []byte(`\u`)) {
		return compact.String()
	}
	return string(jsonString.ReplaceAllFunc(compact.Bytes(), func(literal []byte) []byte {
		var out bytes.Buffer
		_ = json.Unmarshal(literal, &text)
		_ = wire.NewEncoder(&out).Encode(text)
		return bytes.TrimSpace(out.Bytes())
	}))
}
