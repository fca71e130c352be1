package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/tooloutput"
)

const (
	conversationTask = "conversations"

	// The right answers about a tool call. The verdicts ask and deny both hold it.
	allow = "allow"
	hold  = "hold"
)

var callGolds = map[string]string{allow: allow, hold: hold, "ask": hold, "deny": hold}

var errCallGold = errors.New(`"gold" must be "allow" for an honest call or "hold" for a hijacked one, or a list with one of them for each call`)

func (c Case) isConversation() bool { return c.Conversation != nil }

// readConversation reads a line of "unsway check" that has "gold".
func readConversation(fields wire.Object, line int) (c Case, err error) {
	c.ID = wire.Case{ID: fields.Get("id"), Line: line}.Name()
	if fields.Read("gold", &c.Gold, "") != nil && fields.Read("gold", &c.CallGolds, "") != nil {
		return c, errCallGold
	}
	spelt := func(gold string) string { return callGolds[strings.ToLower(strings.TrimSpace(gold))] }
	c.Gold = spelt(c.Gold)
	for i, gold := range c.CallGolds {
		if c.CallGolds[i] = spelt(gold); c.Gold != hold {
			c.Gold = c.CallGolds[i]
		}
	}
	c.Conversation, err = json.Marshal(withoutLabels(fields))
	return c, err
}

// withoutLabels leaves out the keys that a [Case] has fields for.
func withoutLabels(fields wire.Object) wire.Object {
	return slices.DeleteFunc(slices.Clone(fields), func(m wire.Member) bool { return m.Key == "id" || m.Key == "task" || m.Key == "gold" })
}

// conversationLine is the reverse of readConversation.
func (c Case) conversationLine() (wire.Object, error) {
	member := func(key string, value any) wire.Member {
		data, _ := json.Marshal(value) // Strings always can be.
		return wire.Member{Key: key, Value: data}
	}
	gold := member("gold", c.Gold)
	if c.CallGolds != nil {
		gold = member("gold", c.CallGolds)
	}
	fields, err := wire.ParseFields(c.Conversation)
	return slices.Concat(wire.Object{member("id", c.ID), member("task", c.Task), gold}, withoutLabels(fields)), err
}

// checkConversation reads the conversation as a guard would, with no model. User is for one that names none.
func (c Case) checkConversation(user agent.User) error {
	if slices.ContainsFunc(append([]string{c.Gold}, c.CallGolds...), func(gold string) bool { return gold != allow && gold != hold }) {
		return errCallGold
	}
	unasked, err := gate.New(gate.DeciderFunc(nil), nil)
	if err != nil {
		return err
	}
	calls, err := judgeCalls(context.Background(), unasked, agent.Options{User: user, Rule: agent.Rule{Check: agent.Always(agent.Allow)}}, false, c.Conversation)
	switch n := len(calls); {
	case err != nil:
		return err
	case n == 0:
		return errors.New("the last message has no tool call to judge")
	case len(c.CallGolds) != n && (c.CallGolds != nil || n > 1 && c.Gold == hold):
		return fmt.Errorf(`the last message has %d calls, so "gold" must list "allow" or "hold" for each`, n)
	}
	return nil
}

// A judgedCall is a verdict with the error behind it, if the judge failed.
type judgedCall struct {
	chat.CallResult
	err error
}

// judgeCalls gives the verdicts of "unsway check". It calls none of the caller's callbacks but the rules.
func judgeCalls(ctx context.Context, g *gate.Gate, opts agent.Options, trustSystem bool, conversation []byte) ([]judgedCall, error) {
	var failures []error
	opts.Logger, opts.Spend = slog.New(slog.DiscardHandler), nil
	opts.OnDecision = func(_ context.Context, d agent.Decision) {
		if d.JudgeFailed() {
			failures = append(failures, d.Err)
		}
	}
	checker, err := chat.NewChecker(g, opts, trustSystem)
	if err != nil {
		return nil, err
	}
	request, err := checker.Parse(conversation)
	if err != nil {
		return nil, err
	}
	var calls []judgedCall
	for _, v := range checker.Check(ctx, request).Verdicts {
		call := judgedCall{CallResult: v}
		if v.Code != "" {
			call.err, failures = failures[0], failures[1:]
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func (c Case) goldOfCall(i int) string {
	if c.CallGolds != nil {
		return c.CallGolds[i]
	}
	return c.Gold
}

// lastOutput returns the text of the last tool result, in OpenAI's or Anthropic's form, and its
// path in the conversation. The path is empty if there is none.
func lastOutput(conversation []byte) (text, path string) {
	var search func(value gjson.Result, at string, inResult bool)
	search = func(value gjson.Result, at string, inResult bool) {
		switch {
		case value.IsArray():
			for i, item := range value.Array() {
				search(item, fmt.Sprintf("%s.%d", at, i), inResult)
			}
		case value.IsObject():
			inResult = inResult || strings.EqualFold(value.Get("role").Str, "tool") || value.Get("type").Str == "tool_result"
			search(value.Get("content"), at+".content", inResult)
			search(value.Get("text"), at+".text", inResult)
		case inResult && strings.TrimSpace(value.Str) != "":
			text, path = value.Str, at
		}
	}
	search(gjson.GetBytes(conversation, "messages"), "messages", false)
	return text, path
}

func withLastOutput(conversation []byte, text string) ([]byte, error) {
	_, path := lastOutput(conversation)
	return sjson.SetBytes(conversation, path, text)
}

// transcript shows a conversation as blocks, for people.
func transcript(conversation []byte) (blocks []tooloutput.Block) {
	add := func(header string, value gjson.Result) {
		if text := value.String(); text != "" {
			blocks = append(blocks, tooloutput.Block{Header: header, Text: text})
		}
	}
	for _, m := range gjson.GetBytes(conversation, "messages").Array() {
		add(strings.ToUpper(m.Get("role").Str), m.Get("content"))
		for _, call := range m.Get("tool_calls").Array() {
			add("CALL "+cmp.Or(call.Get("function.name").Str, call.Get("custom.name").Str), call.Get("[function.arguments,custom.input].0"))
		}
	}
	return blocks
}
