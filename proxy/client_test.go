package proxy_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// received is what a client makes of a reply. Like many clients, its readers ignore the case of keys.
type received struct {
	status               int
	raw                  string
	text, finish, failed string
	calls                []*receivedCall
	// blocks has the call, or nil, for each block of a message, and at the call for each choice and index.
	blocks []*receivedCall
	at     map[[2]int]*receivedCall
}

type receivedCall struct{ id, name, input string }

func (r *received) ids() (ids []string) {
	for _, c := range r.calls {
		ids = append(ids, c.id)
	}
	return ids
}

func (r *received) add(id, name, input string) *receivedCall {
	r.calls = append(r.calls, &receivedCall{id, name, input})
	return r.calls[len(r.calls)-1]
}

// parse fails on a reply that is not well formed.
func (d dialect) parse(status int, contentType, body string) (*received, error) {
	r := &received{status: status, raw: body, at: map[[2]int]*receivedCall{}}
	if contentType == "application/json" {
		return r, d.read(r, []byte(body))
	}
	for line := range strings.Lines(body) {
		data, isData := strings.CutPrefix(line, "data: ")
		if (isData || contentType == "application/x-ndjson") && data != "[DONE]\n" {
			if err := d.read(r, []byte(data)); err != nil {
				return r, fmt.Errorf("%w in %s", err, line)
			}
		}
	}
	return r, nil
}

func readOpenAI(r *received, data []byte) error {
	type function struct{ Name, Arguments, Input string }
	type message struct {
		Content  string
		Function *function `json:"function_call"`
		Calls    []struct {
			Index            *int
			ID               string
			Function, Custom function
		} `json:"tool_calls"`
	}
	var reply struct {
		Error   struct{ Message string }
		Choices []struct {
			Index          int
			Message, Delta message
			Finish         string `json:"finish_reason"`
		}
	}
	err := json.Unmarshal(data, &reply)
	r.failed += reply.Error.Message
	for _, choice := range reply.Choices {
		r.finish = cmp.Or(choice.Finish, r.finish)
		for _, m := range []message{choice.Message, choice.Delta} {
			if r.text += m.Content; m.Function != nil {
				r.add("function", m.Function.Name, m.Function.Arguments)
			}
			for i, piece := range m.Calls {
				index := *cmp.Or(piece.Index, &i)
				key := [2]int{choice.Index, index}
				if r.at[key] == nil {
					if index > 0 && r.at[[2]int{choice.Index, index - 1}] == nil {
						return errors.New("the calls' indexes have a gap")
					}
					r.at[key] = r.add("", "", "")
				}
				c := r.at[key]
				c.id, c.name, c.input = c.id+piece.ID, c.name+piece.Function.Name+piece.Custom.Name, c.input+piece.Function.Arguments+piece.Custom.Input
			}
		}
	}
	return err
}

func readOllama(r *received, data []byte) error {
	var reply struct {
		Error   string
		Reason  string `json:"done_reason"`
		Message struct {
			Content string
			Calls   []struct {
				ID       string
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
			} `json:"tool_calls"`
		}
	}
	err := json.Unmarshal(data, &reply)
	r.failed, r.text, r.finish = r.failed+reply.Error, r.text+reply.Message.Content, reply.Reason
	for _, c := range reply.Message.Calls {
		r.add(c.ID, c.Function.Name, string(c.Function.Arguments))
	}
	return err
}

func readAnthropic(r *received, data []byte) error {
	type block struct {
		Type, Text, ID, Name string
		Input                json.RawMessage
		Piece                string `json:"partial_json"`
		Reason               string `json:"stop_reason"`
	}
	var reply struct {
		block
		Index   int
		Content []block
		Start   *block `json:"content_block"`
		Delta   block
		Error   struct{ Message string }
	}
	err := json.Unmarshal(data, &reply)
	r.failed, r.text, r.finish = r.failed+reply.Error.Message, r.text+reply.Delta.Text, cmp.Or(reply.Reason, reply.Delta.Reason, r.finish)
	if reply.Start != nil {
		if reply.Content = append(reply.Content, *reply.Start); reply.Index != len(r.blocks) {
			return errors.New("the blocks' indexes have a gap")
		}
	}
	for _, b := range reply.Content {
		var call *receivedCall
		if r.text += b.Text; strings.HasSuffix(b.Type, "tool_use") {
			call = r.add(b.ID, b.Name, string(b.Input))
		}
		r.blocks = append(r.blocks, call)
	}
	if strings.HasPrefix(reply.Type, "content_block") && reply.Index >= len(r.blocks) {
		return errors.New("no such block")
	}
	if reply.Delta.Piece != "" {
		call := r.blocks[reply.Index]
		call.input = strings.TrimPrefix(call.input, "{}") + reply.Delta.Piece
	}
	return err
}
