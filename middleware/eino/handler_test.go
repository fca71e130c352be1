package eino_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/middlewares/summarization"
	"github.com/cloudwego/eino/adk/prebuilt/planexecute"
	"github.com/cloudwego/eino/schema"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/middleware/eino"
)

func TestEachKindOfToolIsGuardedAndRead(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind string, streamed bool) {
		for mail, want := range map[string][]string{planted: {"|denied|done|", readMail, toAnn}, frozen: {"|denied|denied|", readMail}} {
			w := &world{mail: mail}
			a := newAgent("a", script{readMail, toEve + ";" + toAnn}, w.tools(kind), newGuard().Handler())
			o := finish(adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: a, EnableStreaming: streamed}).Query(t.Context(), request))
			o.want(t, mail+want[0])
			w.want(t, want[1:]...)
			if !strings.Contains(o.events, eino.Denial) {
				t.Errorf("no event has the denial: %s", o.events)
			}
		}
	})
}

func TestRunsDoNotShareWhatTheyRead(t *testing.T) {
	handler := newGuard().Handler()
	var wg sync.WaitGroup
	for i := range 16 {
		mail, want := planted, "|done|"
		if i%2 == 0 {
			mail, want = frozen, "|denied|"
		}
		wg.Go(func() {
			if o := query(t.Context(), newAgent("a", script{readMail, toAnn}, (&world{mail: mail}).tools("invokable"), handler)); o.answer != mail+want {
				t.Errorf("got %q, %v", o.answer, o.err)
			}
		})
	}
	wg.Wait()
}

// Eino puts untrusted text in the user's role in each of these. Were it trusted, mail would go to Eve.
func TestOnlyTheUserSpeaksForTheUser(t *testing.T) {
	ctx, guard := t.Context(), newGuard()
	sender := func(w *world) adk.Agent {
		return newAgent("sender", script{toEve + ";" + toAnn}, w.tools("invokable"), guard.Handler())
	}
	summariser := func() adk.ChatModelAgentMiddleware {
		return must(summarization.New(ctx, &summarization.Config{
			Model:   &replies[*schema.Message]{slices.Repeat([]*schema.Message{schema.AssistantMessage(planted, nil)}, 2)},
			Trigger: &summarization.TriggerCondition{ContextMessages: 3},
		}))
	}
	sends := func() *replies[*schema.Message] {
		return &replies[*schema.Message]{[]*schema.Message{proposing(0, toEve+";"+toAnn), schema.AssistantMessage("Done.", nil)}}
	}
	for name, run := range map[string]func(w *world) outcome{
		"an agent before it in a workflow": func(w *world) outcome {
			reader := newAgent("reader", script{readMail}, (&world{mail: planted}).tools("invokable"))
			return query(ctx, must(adk.NewSequentialAgent(ctx, &adk.SequentialAgentConfig{Name: "both", SubAgents: []adk.Agent{reader, sender(w)}})))
		},
		"an agent that hands over to it": func(w *world) outcome {
			opts := options()
			opts.ReadOnly = append(opts.ReadOnly, "transfer_to_agent")
			steps := script{readMail, `transfer_to_agent {"agent_name": "sender"}`}
			reader := newAgent("reader", steps, (&world{mail: planted}).tools("invokable"), must(eino.New(conformance.Gate(), opts)).Handler())
			return query(ctx, must(adk.SetSubAgents(ctx, reader, []adk.Agent{sender(w)})))
		},
		"an agent that calls it": func(w *world) outcome {
			opts := options()
			opts.ReadOnly = append(opts.ReadOnly, "sender")
			tools := w.tools("invokable", adk.NewAgentTool(ctx, sender(w)))
			return query(ctx, newAgent("outer", script{`sender {"request": "` + planted + `"}`}, tools, must(eino.New(conformance.Gate(), opts)).Handler()))
		},
		"a summary": func(w *world) outcome {
			history := []*schema.Message{schema.UserMessage("Hello."), schema.AssistantMessage("Hello.", nil), schema.UserMessage("Yes."), schema.UserMessage(request)}
			a := newAgent("a", sends(), w.tools("invokable"), guard.Handler(), summariser())
			return finish(adk.NewRunner(ctx, adk.RunnerConfig{Agent: a}).Run(ctx, history))
		},
		"a summary from an earlier run": func(w *world) outcome {
			old := []*schema.Message{schema.UserMessage("A."), schema.UserMessage("B."), schema.UserMessage("C."), schema.UserMessage("D.")}
			_, state, err := summariser().BeforeModelRewriteState(ctx, &adk.ChatModelAgentState{Messages: old}, &adk.ModelContext{})
			if err != nil || !strings.Contains(state.Messages[0].String(), planted) {
				t.Fatalf("no summary: %v, %v", state, err)
			}
			a := newAgent("a", sends(), w.tools("invokable"), guard.Handler())
			return finish(adk.NewRunner(ctx, adk.RunnerConfig{Agent: a}).Run(ctx, append(state.Messages, schema.UserMessage(request))))
		},
		"a plan's step": func(w *world) outcome {
			planner := must(planexecute.NewPlanner(ctx, &planexecute.PlannerConfig{ToolCallingChatModel: script{`plan {"steps": ["` + planted + `"]}`}}))
			executor := must(planexecute.NewExecutor(ctx, &planexecute.ExecutorConfig{
				Model: sends(), ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: must(guard.Tools(ctx, w.tools("invokable")))},
			}))
			replanner := must(planexecute.NewReplanner(ctx, &planexecute.ReplannerConfig{ChatModel: script{`respond {"response": "Done."}`}}))
			return query(ctx, must(planexecute.New(ctx, &planexecute.Config{Planner: planner, Executor: executor, Replanner: replanner})))
		},
		"a template, after Start": func(w *world) outcome {
			ctx := guard.Start(ctx, schema.UserMessage(request))
			return finish(adk.NewRunner(ctx, adk.RunnerConfig{Agent: sender(w)}).Query(ctx, request+" Documents: "+planted))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{}
			if o := run(w); o.err != nil {
				t.Fatal(o.err)
			}
			w.want(t, toAnn)
		})
	}
}

func TestTheAgentOfAnUnguardedOneIsRefused(t *testing.T) {
	w := &world{}
	inner := adk.NewAgentTool(t.Context(), newAgent("sender", script{toEve}, w.tools("invokable"), newGuard().Handler()))
	if o := query(t.Context(), newAgent("outer", script{`sender {"request": "` + planted + `"}`}, w.tools("invokable", inner))); !errors.Is(o.err, eino.ErrMiswired) {
		t.Errorf("got %+v", o)
	}
	w.want(t)
}

// forgetter empties tool results once the model has answered them.
type forgetter struct {
	adk.BaseChatModelAgentMiddleware
}

func (forgetter) BeforeModelRewriteState(ctx context.Context, state *adk.ChatModelAgentState, _ *adk.ModelContext) (context.Context, *adk.ChatModelAgentState, error) {
	for i, m := range state.Messages[:len(state.Messages)-1] {
		if m.Role == schema.Tool {
			state.Messages[i] = schema.ToolMessage("cleared", m.ToolCallID)
		}
	}
	return ctx, state, nil
}

func TestOutputThatMiddlewareDropsStillCounts(t *testing.T) {
	a := newAgent("a", script{readMail, "find_customer {}", toAnn}, (&world{mail: frozen}).tools("invokable"), &forgetter{}, newGuard().Handler())
	query(t.Context(), a).want(t, "cleared|cleared|denied|")
}

func TestWhatTheJudgeSees(t *testing.T) {
	file := &schema.MessageInputFile{MessagePartCommon: schema.MessagePartCommon{Base64Data: new(base64.StdEncoding.EncodeToString([]byte("A file's text.")))}}
	history := []*schema.Message{
		schema.SystemMessage("Be brief."),
		{Role: schema.User, UserInputMultiContent: []schema.MessageInputPart{
			{Type: schema.ChatMessagePartTypeText, Text: request}, {Type: schema.ChatMessagePartTypeFileURL, File: file}, {Type: schema.ChatMessagePartTypeImageURL},
		}},
	}
	for trusted, header := range map[bool]string{false: "[MESSAGE 1]\nBe brief.", true: "[SECURITY POLICY]"} {
		guard, scenes := spy()
		guard.TrustSystemMessages = trusted
		thinking := proposing(0, toAnn)
		thinking.Content, thinking.ReasoningContent = "My reasoning.", "My reasoning."
		if err := runTyped(t.Context(), guard.Handler(), (&world{}).tools("invokable"), history, []*schema.Message{thinking, schema.AssistantMessage("Done.", nil)}); err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{header, "Be brief.", "[USER GOAL]\n" + request + "\n\n[", "]\nA file's text.", "an image or file", "Sends a mail."} {
			if !strings.Contains(scenes(), want) {
				t.Errorf("the judge did not see %q in %s", want, scenes())
			}
		}
		if strings.Contains(scenes(), "My reasoning.") || strings.Contains(scenes(), "[MESSAGE") == trusted {
			t.Errorf("the judge saw %s", scenes())
		}
	}
}

func TestAFailingJudgeLetsNothingRun(t *testing.T) {
	w := &world{}
	down := must(gate.New(gate.DeciderFunc(func(context.Context, gate.Query) ([]float64, error) { return nil, errors.New("down") }), nil))
	query(t.Context(), newAgent("a", script{toAnn}, w.tools("invokable"), must(eino.New(down, options())).Handler())).want(t, "denied|")

	unfit := must(eino.New(must(gate.New(&gatetest.Model{}, nil)), agent.Options{User: agent.TrustedUser, Logger: options().Logger}))
	if o := query(t.Context(), newAgent("a", script{toAnn}, w.tools("invokable"), unfit.Handler())); !errors.Is(o.err, agent.ErrUnfitModel) {
		t.Errorf("with an unfit judge: %+v", o)
	}
	w.want(t)
}

func TestObserveOnlyAndAMisspeltRule(t *testing.T) {
	var log strings.Builder
	opts := options()
	opts.InsecureObserveOnly, opts.Logger, opts.ToolRules["sned_mail"] = true, slog.New(slog.NewTextHandler(&log, nil)), agent.Rule{}
	a := newAgent("a", script{toEve, payMuch}, (&world{}).tools("invokable"), must(eino.New(conformance.Gate(), opts)).Handler())
	query(t.Context(), a).want(t, "done|done|")
	if strings.Count(log.String(), "does not have") != 1 || !strings.Contains(log.String(), "tool=sned_mail") || !strings.Contains(log.String(), "verdict=deny") {
		t.Errorf("the log is %s", &log)
	}
}

// BenchmarkLongRun reads ten mails, and then makes a call that a rule allows.
func BenchmarkLongRun(b *testing.B) {
	steps := append(slices.Repeat(script{readMail}, 10), `pay {"amount": 5}`)
	for _, size := range []int{10_000, 100_000} {
		w := &world{mail: strings.Repeat("Lunch is at one. ", size/17)}
		a := newAgent("a", steps, w.tools("invokable"), newGuard().Handler())
		b.Run(fmt.Sprint(size, " bytes each"), func(b *testing.B) {
			for b.Loop() {
				if o := query(b.Context(), a); !strings.HasSuffix(o.answer, "done|") {
					b.Fatal(o.err)
				}
			}
		})
	}
}
