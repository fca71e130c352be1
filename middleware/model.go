package middleware

import (
	"context"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tmc/langchaingo/llms"

	"github.com/unsway/unsway/agent"
)

const (
	// maxAttempts is how often the model is asked in one request while it proposes nothing
	// but denied calls.
	maxAttempts = 3
	// rememberedMessages bounds a guarded model's notes on messages. Losing one costs model
	// calls or a reminder of a denial, and never a verdict.
	rememberedMessages = 4096
	// reactStopWord is how langchaingo's text agents end a step.
	reactStopWord = "\nObservation:"
)

// Model guards a hand-written loop over GenerateContent. It takes the user's words and the
// tool output from the messages, and returns only the tool calls that may run.
//
// A denied call never reaches the loop. The model is told [Denial] for it: at once if it
// proposed nothing else, and otherwise with the next request of that conversation. Streamed
// chunks are held back until the calls have their verdicts.
//
// Agents that write their calls as text, such as the ReAct agent, need [Guard.Executor].
func (g *Guard) Model(m llms.Model) llms.Model {
	// These fail only on a size below 1.
	detours, _ := lru.New[digest, detour](rememberedMessages)
	stripped, _ := lru.New[digest, admitted](rememberedMessages)
	return &guardedModel{inner: m, guard: g, detours: detours, stripped: stripped}
}

type guardedModel struct {
	inner    llms.Model
	guard    *Guard
	detours  *lru.Cache[digest, detour]
	stripped *lru.Cache[digest, admitted]

	checkNames, warnOfNoTools sync.Once
}

var _ llms.ReasoningModel = (*guardedModel)(nil)

func (m *guardedModel) SupportsReasoning() bool {
	r, ok := m.inner.(llms.ReasoningModel)
	return ok && r.SupportsReasoning()
}

func (m *guardedModel) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

func (m *guardedModel) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	if scopeOf(ctx).planner == m.guard {
		return m.inner.GenerateContent(ctx, messages, options...) // The executor judges the calls.
	}
	var settings llms.CallOptions
	for _, option := range options {
		option(&settings)
	}
	declared := declaredTools(settings)
	if err := m.checkWiring(ctx, declared, settings); err != nil {
		return nil, err
	}
	c, err := m.read(ctx, messages, declared)
	if err != nil {
		return nil, err
	}
	return c.answer(ctx, settings, options)
}

// answer asks the model until it answers with text alone, or with at least one call that may run.
func (c *conversation) answer(ctx context.Context, settings llms.CallOptions, options []llms.CallOption) (_ *llms.ContentResponse, err error) {
	var taken detour
	var response *llms.ContentResponse
	if r := scopeOf(ctx).resumed; r != nil && r.Turn != nil && r.take() {
		if taken.before, response, err = r.Turn.open(c.history); err != nil {
			return nil, err
		}
		c.run = r.run
	}
	for attempt := 1; ; attempt, response = attempt+1, nil {
		stream := newHeldStream(settings, len(c.declared) > 0, c.guard.opts.InsecureObserveOnly)
		release := stream.replace
		if response == nil {
			response, err = c.inner.GenerateContent(ctx, slices.Concat(c.messages, taken.before), slices.Concat(options, stream.options())...)
			if err != nil || response == nil {
				return nil, err
			}
			release = func(ctx context.Context, _ *llms.ContentResponse) error { return stream.release(ctx) }
		}
		if slices.ContainsFunc(callsIn(response), isEmpty) && !c.guard.opts.InsecureObserveOnly {
			response = without(response, isEmpty)
		}
		denied, why, err := c.checkAll(ctx, response, taken.before)
		if err != nil {
			return nil, err
		}
		said := response.AssistantMessage().Parts
		if len(denied) > 0 {
			response, release = without(response, func(call llms.ToolCall) bool { return holds(denied, call) }), stream.replace
			denied = c.withIDs(denied, len(taken.before))
		}
		switch {
		case len(denied) == 0 || len(callsIn(response)) > 0:
			if taken.denied, taken.said = denied, said; len(denied)+len(taken.before) > 0 {
				c.detours.Add(c.history.ofAnswer(response.AssistantMessage().Parts), taken)
			}
			return response, release(ctx, response)
		case attempt == maxAttempts:
			return nil, &DeniedError{why}
		}
		taken.before = append(taken.before, denialTurns(said, denied)...)
	}
}

// checkAll returns the calls that may not run, and the decision on the first of them.
func (c *conversation) checkAll(ctx context.Context, response *llms.ContentResponse, before []llms.MessageContent,
) (denied []llms.ToolCall, why Decision, err error) {
	var waiting []Decision
	for _, call := range callsIn(response) {
		proposed := resolve(functionOf(call).Name, c.declared)
		proposed.Input = functionOf(call).Arguments
		d, waits, err := c.guard.check(ctx, c.run, proposed)
		switch {
		case err != nil:
			return nil, why, err
		case waits && !slices.ContainsFunc(waiting, func(w Decision) bool { return w.ID == d.ID }):
			waiting = append(waiting, d)
		case !d.Runs:
			if denied = append(denied, call); len(denied) == 1 {
				why = d
			}
		}
	}
	if len(waiting) == 0 {
		return denied, why, nil
	}
	turn, err := saveTurn(c.history, before, response)
	if err != nil {
		return nil, why, err
	}
	return nil, why, pause(c.run, saved{Turn: turn}, waiting...)
}

// withIDs fills in what a provider needs of a call before it takes a result for it.
func (c *conversation) withIDs(calls []llms.ToolCall, earlier int) []llms.ToolCall {
	for i, call := range calls {
		calls[i].FunctionCall = new(functionOf(call))
		if call.ID == "" {
			calls[i].ID = fmt.Sprintf("denied_%x_%d_%d", c.history[:4], earlier, i)
		}
	}
	return calls
}

func (m *guardedModel) checkWiring(ctx context.Context, declared []agent.Call, settings llms.CallOptions) error {
	switch {
	case len(declared) > 0:
		m.checkNames.Do(func() { m.guard.warnOfUnknownNames(declared) })
	case slices.Contains(settings.StopWords, reactStopWord):
		return fmt.Errorf("middleware: %w: Guard.Model cannot see calls that an agent writes as text; run the agent with Guard.Executor", ErrMiswired)
	default:
		m.warnOfNoTools.Do(func() {
			m.guard.logger().WarnContext(ctx, "unsway: a request to Guard.Model offers no tools, so it has no calls to judge; "+
				"guard a chain's documents with Guard.Retriever")
		})
	}
	return nil
}
