package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/telemetry"
)

// logFlags turn on the decision log.
type logFlags struct {
	path    string
	content bool
}

func (f *logFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "log", "", "`file` to append the decision log to, or - for standard error; $UNSWAY_LOG_KEY keys its hashes")
	cmd.Flags().BoolVar(&f.content, "log-content", false, "log the text of cases as well as its hashes")
}

// newGate returns the setup's gate, which logs its decisions. The function that it returns closes
// the log, and reports whether any line was lost.
func (f *logFlags) newGate(cmd *cobra.Command, s *setup) (*gate.Gate, func() error, error) {
	log, closeLog, err := openLog(cmd, *f)
	if err != nil {
		return nil, nil, err
	}
	if log != nil {
		s.options.Observe = telemetry.Join(s.options.Observe, log.Observe)
	}
	g, err := s.newGate()
	if err != nil {
		return nil, nil, errors.Join(err, closeLog())
	}
	return g, closeLog, nil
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
