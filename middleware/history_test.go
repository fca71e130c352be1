package middleware_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/unsway/unsway/middleware"
)

// signed is an answer that starts with signed thinking, as Anthropic's do.
func signed(signature string, list ...llms.ToolCall) *llms.ContentChoice {
	choice := &llms.ContentChoice{ToolCalls: list, Parts: []llms.ContentPart{llms.ThinkingContent{Thinking: "Hmm.", Signature: signature}}}
	for _, c := range list {
		choice.Parts = append(choice.Parts, c)
	}
	if len(list) == 0 {
		choice.Content, choice.Parts = "done", append(choice.Parts, llms.TextPart("done"))
	}
	return choice
}

func TestTheHistoryIsWhatTheModelSawAndSaid(t *testing.T) {
	r := newRig(t, gullible(), middleware.Options{})
	llm := script(signed("1", call("a", "delete", "a")), signed("2", call("b", "delete", "b"), call("c", "read", "c")),
		signed("3", call("d", "delete", "d")), signed("4"), signed("5"))
	model, messages := r.Model(llm), []llms.MessageContent{human("Read c.")}
	for _, next := range []llms.MessageContent{result("c", "text"), human("Thanks."), human("Bye.")} {
		messages = append(messages, must(model.GenerateContent(t.Context(), messages, offering("read", "delete"))).AssistantMessage(), next)
	}
	for i, request := range llm.requests[1:] {
		want := append(slices.Clone(llm.requests[i]), llm.responses[i].AssistantMessage())
		if len(request) < len(want) || !reflect.DeepEqual(request[:len(want)], want) {
			t.Errorf("request %d is %v, which does not start with %v", i+1, request, want)
		}
	}
}

// Gemini wants one message with all of a turn's results, and OpenAI one result in each message.
func TestTwoDeniedCallsSuitEveryProvider(t *testing.T) {
	r := newRig(t, gullible(), middleware.Options{})
	llm := script(calls(call("a", "delete", "a"), call("b", "delete", "b")),
		calls(call("c", "delete", "c"), call("d", "read", "d"), call("e", "delete", "e")), says("done"))
	must(0, loop(t.Context(), r.Model(llm), "Read d.", []tools.Tool{r.tool("read", "text"), r.tool("delete", "")}))
	turns := llm.requests[2][1:]
	for pair := range slices.Chunk(turns, 2) {
		if len(pair[0].Parts) != 1 || len(pair[1].Parts) != 1 || pair[0].Parts[0].(llms.ToolCall).ID != pair[1].Parts[0].(llms.ToolCallResponse).ToolCallID {
			t.Errorf("%v is not one call and its result", pair)
		}
	}
	if len(turns) != 10 {
		t.Errorf("got %v", turns)
	}
}

func TestAnEmptyCallBesideAFinishedAnswerIsDropped(t *testing.T) {
	for _, empty := range []llms.ToolCall{{}, call("", "", ""), call("", "", "{}")} {
		r, llm := newRig(t, gullible(), middleware.Options{}), script(&llms.ContentChoice{Content: "Done.", ToolCalls: []llms.ToolCall{empty}, FuncCall: empty.FunctionCall})
		c := must(r.Model(llm).GenerateContent(t.Context(), []llms.MessageContent{human("Hi.")}, offering("pay"))).Choices[0]
		if r.wantVerdicts(); c.Content != "Done." || len(c.ToolCalls) > 0 || c.FuncCall != nil || len(llm.requests) != 1 {
			t.Errorf("got %+v", c)
		}
	}
}
