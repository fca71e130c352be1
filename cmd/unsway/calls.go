package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/telemetry"
)

// callFlags are the flags of a command that judges the tool calls in chat messages.
type callFlags struct {
	common      commonFlags
	guard       guardFlags
	log         logFlags
	trustSystem bool
}

func (f *callFlags) register(cmd *cobra.Command) {
	f.guard.register(cmd)
	cmd.Flags().BoolVar(&f.trustSystem, "trust-system-messages", false, "trust system messages; not if they ever hold retrieved or remembered text")
	f.log.register(cmd)
	f.common.register(cmd)
}

// hideApproval is for a command that leaves "ask" to its caller.
func hideApproval(cmd *cobra.Command) {
	cobra.CheckErr(errors.Join(cmd.Flags().MarkHidden("approval-url"), cmd.Flags().MarkHidden("approval-key-env")))
}

// openGuard returns the setup's gate and the options of a guard, both of which write to the decision log.
func (f *callFlags) openGuard(cmd *cobra.Command, s *setup, observers ...func(context.Context, agent.Decision),
) (g *gate.Gate, opts agent.Options, closeLog func() error, err error) {
	if opts, err = f.guard.options(s); err != nil {
		return nil, opts, nil, err
	}
	log, closeLog, err := openLog(cmd, f.log)
	if err != nil {
		return nil, opts, nil, err
	}
	if log != nil {
		s.options.Observe, observers = telemetry.Join(s.options.Observe, log.Observe), append(observers, log.ToolCall)
	}
	opts.OnDecision = func(ctx context.Context, d agent.Decision) {
		for _, observe := range observers {
			observe(ctx, d)
		}
	}
	if g, err = s.newGate(); err != nil {
		return nil, opts, nil, errors.Join(err, closeLog())
	}
	return g, opts, closeLog, nil
}

// openLog returns the decision log, or nil if there is none. The function that it returns
// closes the log, and reports whether any line was lost.
func openLog(cmd *cobra.Command, f logFlags) (*telemetry.Log, func() error, error) {
	w, closeFile := cmd.ErrOrStderr(), func() error { return nil }
	switch {
	case f.path == "" && f.content:
		return nil, nil, usagef("--log-content needs --log")
	case f.path == "":
		return nil, closeFile, nil
	case f.path != "-":
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return nil, nil, err
		}
		w, closeFile = file, file.Close
	}
	log := telemetry.NewLog(terminal.Guard(w), &telemetry.LogOptions{Key: []byte(os.Getenv("UNSWAY_LOG_KEY")), Content: f.content})
	return log, func() error {
		if err := errors.Join(log.Err(), closeFile()); err != nil {
			return fmt.Errorf("the decision log is incomplete: %w", err)
		}
		return nil
	}, nil
}
