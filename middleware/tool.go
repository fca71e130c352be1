package middleware

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/tools"
)

// Tools returns the tools with a verdict before each call, for a loop of your own. Their
// context must come from [Guard.Start] or from a guarded executor; with any other, they
// fail with [ErrMiswired]. A denied call returns [Denial] as its output.
//
// If a layer of yours rewrites a tool's input, put it round the guarded tool: the verdict
// is about the input that the guarded tool receives.
func (g *Guard) Tools(list ...tools.Tool) []tools.Tool {
	guarded := make([]tools.Tool, len(list))
	for i, t := range list {
		guarded[i] = t
		if already, ok := t.(*guardedTool); !ok || already.guard != g {
			guarded[i] = &guardedTool{t, g}
		}
	}
	return guarded
}

type guardedTool struct {
	tools.Tool
	guard *Guard
}

func specOf(t tools.Tool) toolSpec { return toolSpec{name: t.Name(), description: t.Description()} }

func (t *guardedTool) Call(ctx context.Context, input string) (string, error) {
	g, spec, s := t.guard, specOf(t), scopeOf(ctx)
	if s.run == nil {
		return "", fmt.Errorf("middleware: %w: tool %q was called outside a run; use Guard.Executor, or pass the context of Guard.Start",
			ErrMiswired, spec.name)
	}
	call := runningCall{g, spec.name, input}
	if s.running == call {
		return t.Tool.Call(ctx, input) // An outer wrapper has judged this very call, and will take its output.
	}
	d, err := g.authorize(ctx, s.run, spec, input)
	if err != nil {
		return "", err
	}
	if !d.Runs {
		return Denial, nil
	}

	output, toolErr := t.Tool.Call(scope{run: s.run, running: call}.in(ctx), input)
	if output, err = t.hand(ctx, s.run, kindOutput, output); err != nil || toolErr == nil {
		return output, err
	}
	message, err := t.hand(ctx, s.run, kindError, toolErr.Error())
	if err != nil {
		return "", err
	}
	if message != toolErr.Error() {
		toolErr = &admittedError{message, toolErr}
	}
	return output, toolErr
}

// hand records text in the run, and returns it as the agent may read it.
func (t *guardedTool) hand(ctx context.Context, r *run, kind, text string) (string, error) {
	if text == Denial {
		return text, nil
	}
	out, err := t.guard.admit(ctx, text, t.guard.opts.StripClaims)
	if err != nil {
		return "", err
	}
	r.addOutput(kind, t.Name(), out)
	return out.text, nil
}

// An admittedError is a tool's error with its message cut, stripped or marked, since many
// loops show the message to the agent.
type admittedError struct {
	message string
	cause   error
}

func (e *admittedError) Error() string { return e.message }
func (e *admittedError) Unwrap() error { return e.cause }
