package middleware

import (
	"context"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tmc/langchaingo/llms"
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
	notes, _ := lru.New[digest, *messageNote](rememberedMessages) // It fails only on a size below 1.
	return &guardedModel{inner: m, guard: g, notes: notes}
}

type guardedModel struct {
	inner llms.Model
	guard *Guard
	notes *lru.Cache[digest, *messageNote]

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
	for attempt := 1; ; attempt++ {
		stream := newHeldStream(settings, len(declared) > 0, m.guard.opts.InsecureObserveOnly)
		response, err := m.inner.GenerateContent(ctx, c.messages, slices.Concat(options, stream.options())...)
		if err != nil || response == nil {
			return nil, err
		}
		calls, err := m.authorizeAll(ctx, c, response)
		if err != nil {
			return nil, err
		}
		allowed, denied := calls.split()
		c.addDenials(response, denied)
		if len(allowed) > 0 && len(c.denied) > 0 {
			m.notes.Add(c.history.ofCall(allowed[0]), &messageNote{denied: c.denied})
		}
		switch {
		case len(denied) == 0:
			return response, stream.release(ctx)
		case len(allowed) > 0:
			response = calls.filter(response)
			return response, stream.replace(ctx, response)
		case attempt == maxAttempts:
			return nil, &DeniedError{calls[0].decision}
		}
	}
}

func (m *guardedModel) checkWiring(ctx context.Context, declared []toolSpec, settings llms.CallOptions) error {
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

// authorizeAll gives a verdict on each distinct call in the response.
func (m *guardedModel) authorizeAll(ctx context.Context, c *conversation, response *llms.ContentResponse) (judgedCalls, error) {
	var calls judgedCalls
	for _, call := range callsIn(response) {
		function := functionOf(call)
		decision, ok := calls.decisionOn(function)
		if !ok {
			var err error
			if decision, err = m.guard.authorize(ctx, c.run, resolve(function.Name, c.declared), function.Arguments); err != nil {
				return nil, err
			}
		}
		calls = append(calls, judgedCall{call, decision})
	}
	return calls, nil
}
