package middleware_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/middleware"
)

// process returns a new guard with the same options each time, as another process would have.
func process(t *testing.T) *rig {
	return newRig(t, gullible(), middleware.Options{PauseOnAsk: true, ToolRules: map[string]middleware.Rule{"pay": {Check: agent.Always(agent.Ask)}}})
}

// stored returns the paused run in err after a trip through JSON.
func stored(t *testing.T, err error) (p *middleware.Paused) {
	t.Helper()
	paused, ok := errors.AsType[*middleware.Paused](err)
	if !ok {
		t.Fatalf("the run did not pause: %v", err)
	}
	must(0, json.Unmarshal(must(json.Marshal(paused)), &p))
	return p
}

func (r *rig) execute(ctx context.Context, llm llms.Model, message string) (string, error) {
	list := []tools.Tool{r.tool("read", "Due: 5."), r.tool("mail", "sent"), r.tool("pay", "paid")}
	return chains.Run(ctx, r.Executor(agents.NewExecutor(agents.NewOpenAIFunctionsAgent(llm, list))), message)
}

func pausedExecutor(t *testing.T) *middleware.Paused {
	first := process(t)
	_, err := first.execute(t.Context(), script(calls(call("1", "read", "a")),
		calls(call("2", "mail", "b"), call("3", "nothing", ""), call("4", "pay", "5"), call("5", "mail", "c"))), "Pay.")
	first.wantRan("read a", "mail b")
	return stored(t, err)
}

func TestAnExecutorResumesInAnotherProcess(t *testing.T) {
	var released *middleware.Paused
	must(0, json.Unmarshal(must(os.ReadFile("testdata/v1-executor.json")), &released))
	for _, p := range []*middleware.Paused{pausedExecutor(t), released} {
		second, llm := process(t), script(says("done"))
		if answer := must(second.execute(must(second.Resume(t.Context(), p, p.Waiting[0].ID)), llm, "Pay.")); answer != "done" {
			t.Errorf("the answer is %q", answer)
		}
		second.wantRan("pay 5", "mail c")
		if got := llm.results(); len(llm.requests) != 1 || got["1"] != "Due: 5." || got["2"] != "sent" || got["4"] != "paid" {
			t.Errorf("the model was asked %d times, and read %q", len(llm.requests), got)
		}
		must(second.execute(must(second.Resume(t.Context(), p, p.Waiting[0].ID)), llm, "Pay."))
		second.wantRan("pay 5", "mail c", "mail c")
	}
}

func TestACallThatIsNotApprovedIsDenied(t *testing.T) {
	second, llm := process(t), script(says("done"))
	must(second.execute(must(second.Resume(t.Context(), pausedExecutor(t))), llm, "Pay."))
	second.wantRan("mail c")
	wantIn(t, llm.results()["4"], middleware.Denial)
}

func TestAResumedRunCanPauseAgain(t *testing.T) {
	p, second, third := pausedExecutor(t), process(t), process(t)
	_, err := second.execute(must(second.Resume(t.Context(), p, p.Waiting[0].ID)), script(calls(call("6", "pay", "5"))), "Pay.")
	p = stored(t, err)
	must(third.execute(must(third.Resume(t.Context(), p, p.Waiting[0].ID)), script(says("done")), "Pay."))
	second.wantRan("pay 5", "mail c")
	third.wantRan("pay 5")
}

func pausedLoop(t *testing.T) *middleware.Paused {
	llm := script(signed("one", call("d", "delete", "a")), signed("two", call("p", "pay", "5"), call("q", "pay", "6")))
	_, err := process(t).Model(llm).GenerateContent(t.Context(), []llms.MessageContent{human("Pay.")}, offering("pay", "delete"))
	return stored(t, err)
}

func TestAHandWrittenLoopResumesInAnotherProcess(t *testing.T) {
	var released *middleware.Paused
	must(0, json.Unmarshal(must(os.ReadFile("testdata/v1-loop.json")), &released))
	for _, p := range []*middleware.Paused{pausedLoop(t), released} {
		second, llm := process(t), script(says("done"))
		ctx := must(second.Resume(t.Context(), p, p.Waiting[1].ID))
		must(0, loop(ctx, second.Model(llm), "Pay.", []tools.Tool{second.tool("pay", "paid"), second.tool("delete", "")}))
		second.wantRan("pay 6")
		want := map[string]string{"d": middleware.Denial, "p": middleware.Denial, "q": "paid"}
		if len(llm.requests) != 1 || !reflect.DeepEqual(llm.results(), want) {
			t.Errorf("the model read %q", llm.results())
		}
		wantIn(t, fmt.Sprintf("%#v", llm.requests), `Signature:"one"`, `Signature:"two"`)
	}
}

func TestToolsInALoopOfYourOwnResume(t *testing.T) {
	first, second := process(t), process(t)
	_, err := first.Tools(first.tool("pay", ""))[0].Call(first.Start(t.Context(), "Pay."), "5")
	p := stored(t, err)
	ctx, pay := must(second.Resume(t.Context(), p, p.Waiting[0].ID)), second.Tools(second.tool("pay", ""))[0]
	for _, input := range []string{"6", "5", "5"} {
		_, err = pay.Call(ctx, input)
	}
	if again := stored(t, err); again.Waiting[0].ID == p.Waiting[0].ID {
		t.Error("the second call waits under the used approval")
	}
	second.wantRan("pay 5")
}

func TestResumingTheWrongThingIsAnError(t *testing.T) {
	r, executor, model := process(t), pausedExecutor(t), pausedLoop(t)
	_, otherInput := r.execute(must(r.Resume(t.Context(), executor, executor.Waiting[0].ID)), script(says("done")), "Other.")
	otherMessages := loop(must(r.Resume(t.Context(), model, model.Waiting[0].ID)), r.Model(script(says("done"))), "Other.", []tools.Tool{r.tool("pay", "")})
	_, otherID := r.Resume(t.Context(), executor, model.Waiting[0].ID)
	_, otherVersion := r.Resume(t.Context(), &middleware.Paused{Version: 2})
	if !errors.Is(otherInput, middleware.ErrMiswired) || !errors.Is(otherMessages, middleware.ErrMiswired) ||
		!errors.Is(otherID, agent.ErrNoSuchCall) || otherVersion == nil {
		t.Errorf("got %v; %v; %v; %v", otherInput, otherMessages, otherID, otherVersion)
	}
	r.wantRan()
}

func TestASubagentIsDeniedInsteadOfPausing(t *testing.T) {
	r := process(t)
	delegate := funcTool{"read", func(ctx context.Context, task string) (string, error) {
		return r.execute(ctx, script(calls(call("1", "pay", "5")), says("refused")), task)
	}}
	wantIn(t, r.run("Pay.", []tools.Tool{delegate}, "read Pay 5.")[0], "refused")
	r.wantRan()
}

func TestAPausedRunStoredAsNullIsRefused(t *testing.T) {
	var p *middleware.Paused
	must(0, json.Unmarshal([]byte("null"), &p))
	if _, err := process(t).Resume(t.Context(), p); err == nil {
		t.Error("it was resumed")
	}
}
