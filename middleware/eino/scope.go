package eino

import (
	"context"
	"fmt"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/prebuilt/planexecute"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
)

// A scope is what [Guard.Start] or a guarded call tells the agents that run inside it.
type scope struct {
	conversation *conversation
	// guards counts the guarded calls that are being carried out.
	guards int
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

func (s scope) in(ctx context.Context) context.Context { return context.WithValue(ctx, scopeKey{}, s) }

// begin returns the conversation that an agent's own messages continue. OwnCalls is 1 while one of
// that agent's tools is running, and otherwise 0.
func (g *Guard) begin(ctx context.Context, ownCalls int) (*conversation, error) {
	if outer := scopeOf(ctx).conversation; outer != nil {
		return g.fork(outer), nil
	}
	calls := 0
	for _, segment := range compose.GetCurrentAddress(ctx) {
		if segment.Type == compose.AddressSegmentTool {
			calls++
		}
	}
	if calls > ownCalls {
		return nil, fmt.Errorf("eino: %w: this agent is the tool of one that has no guard, so its user is unknown; guard that one too, or call Start", ErrMiswired)
	}
	c := g.fork(nil)
	// A plan's executor gets the goal and the results so far in one user message.
	value, _ := adk.GetSessionValue(ctx, planexecute.UserInputSessionKey)
	if input, ok := value.([]*schema.Message); ok {
		g.record(ctx, c, readMessages(input), nil)
	}
	return c, nil
}
