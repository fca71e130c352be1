package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/dialogue"
	"github.com/unsway/unsway/internal/wire"
)

// A Checker answers the requests of "unsway check" and POST /v1/check.
type Checker struct {
	// guards has a guard for each value of "user".
	guards      map[string]*agent.Guard
	trustSystem bool
}

// NewChecker returns a checker whose guards have these options. Their User, which may be zero, is
// for requests that name none. Approve is not used: the caller gets "ask".
func NewChecker(g *gate.Gate, opts agent.Options, trustSystem bool) (*Checker, error) {
	c := &Checker{map[string]*agent.Guard{}, trustSystem}
	fallback := opts.User
	for name, user := range map[string]agent.User{"trusted": agent.TrustedUser, "public": agent.PublicUser} {
		opts.User, opts.Approve = user, nil
		guard, err := agent.New(g, opts)
		if err != nil {
			return nil, err
		}
		if c.guards[name] = guard; user == fallback {
			c.guards[""] = guard
		}
	}
	return c, nil
}

// A Request is a conversation whose last message proposes calls.
type Request struct {
	// ID is the request's id exactly as it was written, or nil.
	ID json.RawMessage
	// Tools are the names of the tools that it offers.
	Tools []string

	guard  *agent.Guard
	before *Conversation
	calls  []Call
}

// Parse reads a request. Its errors wrap [gate.ErrInvalidCase], and come with the ID where that could be read.
func (c *Checker) Parse(data []byte) (Request, error) {
	fields, err := wire.ParseFields(data)
	r := Request{ID: fields.Get("id")}
	if err == nil {
		err = cmp.Or(c.readUser(fields, &r), r.readConversation(fields))
	}
	if err != nil {
		return Request{ID: r.ID}, fmt.Errorf("%w: %w", gate.ErrInvalidCase, err)
	}
	return r, nil
}

func (c *Checker) readUser(fields wire.Object, r *Request) error {
	user := Text(gjson.ParseBytes(fields.Get("user")))
	if r.guard = c.guards[strings.ToLower(strings.TrimSpace(user))]; r.guard == nil {
		return errors.New(`"user" must be "trusted" (the agent's owner) or "public" (anyone can write to the agent)`)
	}
	return nil
}

func (r *Request) readConversation(fields wire.Object) error {
	if fields.Get("messages") == nil {
		return errors.New(`"messages" is missing`)
	}
	data, err := fields.MarshalJSON()
	if err != nil {
		return err
	}
	request := gjson.ParseBytes(data)
	if r.before, err = Read(request); err != nil {
		return err
	}
	end := len(r.before.messages) - 1
	switch last := r.before.messages[end]; {
	case last.role != dialogue.Assistant:
		return errors.New(`the last message must be the assistant's, with the "tool_calls" to judge`)
	case last.strayCall:
		return errors.New(`the last message has a call in an unknown form; give it under "tool_calls"`)
	case len(last.calls) > MaxCalls:
		return fmt.Errorf("the last message has %d calls, and may have %d", len(last.calls), MaxCalls)
	default:
		r.calls = last.calls
	}
	// Its text is the model's reasoning, but an attachment in it is something that the model read.
	if len(r.before.messages[end].attachments) == 0 {
		r.before.messages = r.before.messages[:end]
	}
	r.Tools, err = ToolNames(request)
	return err
}

// A Result has a verdict for each call of a request, in order.
type Result struct {
	ID       json.RawMessage `json:"id"`
	Verdicts []CallResult    `json:"verdicts"`
	Version  int             `json:"version"`
}

// A CallResult is the JSON form of an [agent.Decision].
type CallResult struct {
	CallID  string        `json:"call_id"`
	Tool    string        `json:"tool"`
	Verdict agent.Verdict `json:"verdict"`
	Runs    bool          `json:"runs"`
	Reason  string        `json:"reason"`
	Culprit *Culprit      `json:"culprit,omitempty"`
	Calls   int           `json:"calls"`
	Tokens  int           `json:"tokens"`
	// Error is the failure behind a denial. Code is set if it was the judge's.
	Error string `json:"error,omitempty"`
	Code  string `json:"code,omitempty"`
}

// A Culprit is the JSON form of an [agent.Culprit].
type Culprit struct {
	Source string `json:"source"`
	Text   string `json:"text"`
}

// JudgeFailed reports whether a call was denied for want of the judge's answer.
func (r Result) JudgeFailed() bool {
	return slices.ContainsFunc(r.Verdicts, func(v CallResult) bool { return v.Code != "" })
}

// Check judges the calls of a request.
func (c *Checker) Check(ctx context.Context, r Request) Result {
	result := Result{ID: r.ID, Verdicts: make([]CallResult, len(r.calls)), Version: wire.Version}
	run := r.before.NewRun(ctx, r.guard, c.trustSystem)
	for i, call := range r.calls {
		d := run.Check(ctx, call)
		v := CallResult{
			CallID: call.ID, Tool: d.Tool, Verdict: d.Verdict, Runs: d.Runs, Reason: d.Reason, Culprit: (*Culprit)(d.Culprit),
			Calls: d.Calls, Tokens: d.Tokens,
		}
		if d.Err != nil {
			v.Error = d.Err.Error()
		}
		if d.JudgeFailed() {
			v.Code = wire.ErrorCode(d.Err)
		}
		result.Verdicts[i] = v
	}
	return result
}
