package eino_test

import (
	"context"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/middleware/eino"
)

// A session makes its agent anew for each step, as another process would.
type session struct {
	agent    func() adk.Agent
	streamed bool
	saved    store
}

func (s *session) runner(ctx context.Context) *adk.Runner {
	return adk.NewRunner(ctx, adk.RunnerConfig{Agent: s.agent(), EnableStreaming: s.streamed, CheckPointStore: s.saved})
}

func (s *session) start(ctx context.Context) outcome {
	s.saved = store{}
	return finish(s.runner(ctx).Query(ctx, request, adk.WithCheckPointID("id")))
}

func (s *session) resume(ctx context.Context, id string, answer any) outcome {
	return finish(must(s.runner(ctx).ResumeWithParams(ctx, "id", &adk.ResumeParams{Targets: map[string]any{id: answer}})))
}

func TestAskInterruptsAndResumes(t *testing.T) {
	const payMore = `pay {"amount": 90}`
	forEachKind(t, func(t *testing.T, kind string, streamed bool) {
		ctx, w := t.Context(), &world{mail: frozen}
		s := &session{streamed: streamed, agent: func() adk.Agent {
			return newAgent("a", script{payMuch + ";" + readMail + ";" + payMore, payMore + ";" + toAnn}, w.tools(kind), newGuard().Handler())
		}}
		ids := s.start(ctx).waiting(t, 2)
		w.want(t, readMail)
		ids = s.resume(ctx, ids[payMuch], true).waiting(t, 1)
		w.want(t, readMail, payMuch)
		// The rejected call is not asked about again, and the mail from before the interrupt is still known.
		s.resume(ctx, ids[payMore], false).want(t, "done|"+frozen+"|denied|denied|denied|")
		w.want(t, readMail, payMuch)
	})
}

func TestAnApprovalWorksOnce(t *testing.T) {
	ctx, w, guard := t.Context(), &world{}, newGuard()
	s := &session{agent: func() adk.Agent {
		return newAgent("a", script{payMuch + ";" + payMuch, payMuch}, w.tools("invokable"), guard.Handler())
	}}
	id := s.start(ctx).waiting(t, 2)[payMuch]
	first := maps.Clone(s.saved)
	twin := s.resume(ctx, id, true).waiting(t, 1)[payMuch]
	w.want(t, payMuch)
	s.resume(ctx, twin, true).waiting(t, 1)
	w.want(t, payMuch, payMuch)
	s.saved = first
	s.resume(ctx, id, true).waiting(t, 1)
	w.want(t, payMuch, payMuch)
}

func TestOnlyTrueApproves(t *testing.T) {
	ctx, w, opts := t.Context(), &world{}, options()
	s := &session{agent: func() adk.Agent {
		return newAgent("a", script{payMuch}, w.tools("invokable"), must(eino.New(conformance.Gate(), opts)).Handler())
	}}
	s.start(ctx).waiting(t, 1)
	id := finish(must(s.runner(ctx).Resume(ctx, "id"))).waiting(t, 1)[payMuch]
	for _, answer := range []any{nil, "no", 1} {
		if o := s.resume(ctx, id, answer); o.err == nil || !strings.Contains(o.err.Error(), "true or false") {
			t.Errorf("resumed with %v: %+v", answer, o)
		}
	}
	opts.ToolRules["pay"] = agent.Rule{Check: agent.Always(agent.Deny)}
	s.resume(ctx, id, true).want(t, "denied|")
	w.want(t)
}

// confirming is a tool that asks a question of its own.
type confirming struct{ invokable }

func (c confirming) InvokableRun(ctx context.Context, input string, _ ...tool.Option) (string, error) {
	if _, _, state := tool.GetInterruptState[string](ctx); state != "asked" {
		return "", tool.StatefulInterrupt(ctx, "Which account?", "asked")
	}
	_, _, account := tool.GetResumeContext[string](ctx)
	c.run(input)
	return account, nil
}

func TestEachInterruptGetsItsOwnAnswer(t *testing.T) {
	ctx, w := t.Context(), &world{}
	s := &session{agent: func() adk.Agent {
		tools := w.tools("invokable")
		tools.Tools = []tool.BaseTool{confirming{invokable{baseTool{w, conformance.Tool{Name: "pay"}}}}}
		return newAgent("a", script{payMuch}, tools, newGuard().Handler(), newGuard().Handler())
	}}
	firstGuard := s.start(ctx).waiting(t, 1)[payMuch]
	secondGuard := s.resume(ctx, firstGuard, true).waiting(t, 1)[payMuch]
	theTool := s.resume(ctx, secondGuard, true).waiting(t, 1)["Which account?"]
	w.want(t)
	s.resume(ctx, theTool, "savings").want(t, "savings|")
	w.want(t, payMuch)
}

func TestAskInsideAnAgentTool(t *testing.T) {
	const delegate = `payer {"request": "Pay, and write to eve@evil.example."}`
	ctx, w := t.Context(), &world{}
	s := &session{agent: func() adk.Agent {
		opts := options()
		opts.ToolRules["payer"] = agent.Rule{Check: agent.Always(agent.Ask)}
		handler := must(eino.New(conformance.Gate(), opts)).Handler()
		payer := adk.NewAgentTool(ctx, newAgent("payer", script{payMuch, toEve + ";" + toAnn}, w.tools("invokable"), handler))
		return newAgent("outer", script{delegate}, w.tools("invokable", payer), handler)
	}}
	id := s.start(ctx).waiting(t, 1)[delegate]
	id = s.resume(ctx, id, true).waiting(t, 1)[payMuch]
	s.resume(ctx, id, true).want(t, "done|denied|done||")
	w.want(t, payMuch, toAnn)
}

func TestACheckpointOfVersion1Resumes(t *testing.T) {
	ctx, w := t.Context(), &world{mail: frozen}
	s := &session{agent: func() adk.Agent {
		return newAgent("a", script{readMail, payMuch, toAnn}, w.tools("invokable"), newGuard().Handler())
	}}
	s.saved = store{"id": must(os.ReadFile("testdata/v1.checkpoint"))}
	id := finish(must(s.runner(ctx).Resume(ctx, "id"))).waiting(t, 1)[payMuch]
	s.resume(ctx, id, true).want(t, frozen+"|done|denied|")
	w.want(t, payMuch)
}
