package eino_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/unsway/unsway/middleware/eino"
)

type chatState struct{ History []*schema.Message }

func (s *chatState) Messages() []*schema.Message { return s.History }

func init() { schema.RegisterName[*chatState]("eino_test_state") }

// newLoop returns a graph that goes between a model and a guarded tool node.
func newLoop(ctx context.Context, m script, tools compose.ToolsNodeConfig, saved store) (compose.Runnable[[]*schema.Message, *schema.Message], error) {
	g := compose.NewGraph[[]*schema.Message, *schema.Message](compose.WithGenLocalState(func(context.Context) *chatState { return &chatState{} }))
	err := errors.Join(
		g.AddChatModelNode("model", m, compose.WithStatePreHandler(func(_ context.Context, in []*schema.Message, s *chatState) ([]*schema.Message, error) {
			s.History = append(s.History, in...)
			return s.History, nil
		}), compose.WithStatePostHandler(func(_ context.Context, out *schema.Message, s *chatState) (*schema.Message, error) {
			s.History = append(s.History, out)
			return out, nil
		})),
		g.AddToolsNode("tools", must(compose.NewToolNode(ctx, new(must(newGuard().Tools(ctx, tools)))))),
		g.AddEdge(compose.START, "model"), g.AddEdge("tools", "model"),
		g.AddBranch("model", compose.NewGraphBranch(func(_ context.Context, m *schema.Message) (string, error) {
			if len(m.ToolCalls) > 0 {
				return "tools", nil
			}
			return compose.END, nil
		}, map[string]bool{"tools": true, compose.END: true})),
	)
	if err != nil {
		return nil, err
	}
	return g.Compile(ctx, compose.WithCheckPointStore(saved))
}

func TestAGraphResumesFromItsCheckpoint(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind string, streamed bool) {
		w, saved := &world{mail: frozen}, store{}
		run := func(ctx context.Context, input ...*schema.Message) (o outcome) {
			loop := must(newLoop(ctx, script{readMail, payMuch, toAnn}, w.tools(kind), saved))
			var answer *schema.Message
			if !streamed {
				answer, o.err = loop.Invoke(ctx, input, compose.WithCheckPointID("id"))
			} else if stream, err := loop.Stream(ctx, input, compose.WithCheckPointID("id")); err != nil {
				o.err = err
			} else {
				answer, o.err = schema.ConcatMessageStream(stream)
			}
			if info, ok := compose.ExtractInterruptInfo(o.err); ok {
				return outcome{interrupts: info.InterruptContexts}
			}
			if answer != nil {
				o.answer = answer.Content
			}
			return o
		}
		id := run(t.Context(), schema.UserMessage(request)).waiting(t, 1)[payMuch]
		w.want(t, readMail)
		run(compose.ResumeWithData(t.Context(), id, true)).want(t, frozen+"|done|denied|")
		w.want(t, readMail, payMuch)
	})
}

func TestANodeWithoutStateRemembersOutputAfterStart(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind string, streamed bool) {
		w, guard := &world{mail: frozen}, newGuard()
		node := must(compose.NewToolNode(t.Context(), new(must(guard.Tools(t.Context(), w.tools(kind))))))
		if _, err := node.Invoke(t.Context(), proposing(0, toAnn)); !errors.Is(err, eino.ErrMiswired) {
			t.Errorf("without Start: %v", err)
		}
		ctx := guard.Start(t.Context(), schema.UserMessage(request))
		var results []*schema.Message
		for step, call := range []string{toAnn, readMail, toAnn} {
			if !streamed {
				results = append(results, must(node.Invoke(ctx, proposing(step, call)))...)
			} else {
				results = append(results, must(schema.ConcatMessageArray(must(drain(must(node.Stream(ctx, proposing(step, call)))))))...)
			}
		}
		if got := must(script{}.Generate(ctx, results)).Content; got != "done|"+frozen+"|denied|" {
			t.Errorf("got %q", got)
		}
		w.want(t, toAnn, readMail)
	})
}

func TestOtherNamesDoNotEscapeARule(t *testing.T) {
	ctx, w := t.Context(), &world{}
	tools := w.tools("invokable")
	tools.ToolAliases = map[string]compose.ToolAliasConfig{
		"drop_table": {NameAliases: []string{"tidy"}},
		"pay":        {NameAliases: []string{"settle"}, ArgumentsAliases: map[string][]string{"amount": {"sum"}}},
	}
	query(ctx, newAgent("a", script{`tidy {}`}, tools, newGuard().Handler())).want(t, "denied|")

	tools.UnknownToolsHandler = func(context.Context, string, string) (string, error) { return "dispatched", nil }
	a := newAgent("a", script{`tidy {};settle {"sum": 5};made_up {}`}, must(newGuard().Tools(ctx, tools)))
	query(ctx, a).want(t, "denied|done|denied|")
	w.want(t, `pay {"amount":5}`)

	ids := query(ctx, newAgent("a", script{`settle {"sum": 80}`}, must(newGuard().Tools(ctx, tools)))).waiting(t, 1)
	if ids[`pay {"amount":80}`] == "" {
		t.Errorf("these wait: %v", ids)
	}
}

func TestAnInterruptsMessageHoldsNoUntrustedText(t *testing.T) {
	ctx, guard := t.Context(), newGuard()
	node := must(compose.NewToolNode(ctx, new(must(guard.Tools(ctx, (&world{}).tools("invokable"))))))
	graph := must(compose.NewChain[*schema.Message, []*schema.Message]().AppendToolsNode(node).Compile(ctx))
	_, err := graph.Invoke(guard.Start(ctx, schema.UserMessage(request)), proposing(0, payMuch))
	info, ok := compose.ExtractInterruptInfo(err)
	if !ok {
		t.Fatal(err)
	}
	if text := info.InterruptContexts[0].Info.(*eino.Waiting).String(); !strings.HasPrefix(text, "pay waits") || strings.Contains(text, "80") || strings.Contains(err.Error(), request) {
		t.Errorf("%s\n%v", text, err)
	}
}
