package proxy

import (
	"context"
	"net/http"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/internal/wire"
)

// An exchange is one chat request and its reply.
type exchange struct {
	*Proxy
	api         api
	http        *http.Request
	request     string
	wantsStream bool
	// streaming counts the goroutine that filters a streamed reply.
	streaming sync.WaitGroup

	run              *chat.Run
	calls, heldBytes int
}

// hold counts the bytes that a stream holds back, and fails past the limit.
func (x *exchange) hold(text string) error {
	if x.heldBytes += len(text); x.heldBytes > maxReply {
		return errTooLong
	}
	return nil
}

// judge reports for each call whether the client may have it, and whether any was denied. If the
// model was cut off, a call whose input is not whole is denied unjudged: a client might complete it.
func (x *exchange) judge(calls []chat.Call, cutOff bool) (runs []bool, denied bool, err error) {
	if x.calls += len(calls); x.calls > chat.MaxCalls {
		return nil, false, errTooManyCalls
	}
	if len(calls) == 0 {
		return nil, false, nil
	}
	runs = make([]bool, len(calls))
	err = x.service.Work(x.http, func(ctx context.Context) error {
		if err := x.readMessages(ctx); err != nil {
			return badRequest(err)
		}
		for i, call := range calls {
			if call == (chat.Call{}) {
				continue // Some servers end an answer with an empty call.
			}
			if !cutOff || chat.IsJSON(call.Input) {
				if runs[i], err = x.check(ctx, call); err != nil {
					return err
				}
			}
			denied = denied || !runs[i]
		}
		return nil
	})
	if err != nil && !service.IsRefusal(err) {
		err = noVerdict(err, err.Error())
	}
	return runs, denied, err
}

// check fails when the judge does, unless the fault lies with the call. The client can then try again.
func (x *exchange) check(ctx context.Context, call chat.Call) (runs bool, err error) {
	d := x.run.Check(ctx, call)
	if d.JudgeFailed() && !d.Runs && ctx.Err() == nil {
		switch wire.ErrorCode(d.Err) {
		case wire.CodeTooLong, wire.CodeBudget, wire.CodeInvalid:
		default:
			// The judge's own error may quote the call.
			return false, noVerdict(d.Err, "the judge gave no verdict; the proxy's log says why")
		}
	}
	return d.Runs, ctx.Err()
}

func noVerdict(err error, why string) error {
	status, code := service.Describe(err)
	return service.Refuse(status, code, "the reply has a tool call, and "+why)
}

// sift uses read to find the calls in items, judges them, and returns the JSON of those that the client may
// have.
func (x *exchange) sift(items []gjson.Result, read func(gjson.Result) (chat.Call, error), cutOff bool) (kept []string, denied bool, err error) {
	calls := make([]chat.Call, len(items))
	for i, item := range items {
		if calls[i], err = read(item); err != nil {
			return nil, false, err
		}
	}
	runs, denied, err := x.judge(calls, cutOff)
	for i := range runs {
		if runs[i] {
			kept = append(kept, items[i].Raw)
		}
	}
	return kept, denied, err
}
