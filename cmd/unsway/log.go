package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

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

// attach makes the setup's gate log its decisions. The function that it returns closes
// the log, and reports whether any line was lost.
func (f *logFlags) attach(cmd *cobra.Command, s *setup) (func() error, error) {
	if f.path == "" {
		if f.content {
			return nil, usagef("--log-content needs --log")
		}
		return func() error { return nil }, nil
	}
	w := cmd.ErrOrStderr()
	closeFile := func() error { return nil }
	if f.path != "-" {
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		w, closeFile = file, file.Close
	}
	log := telemetry.NewLog(w, &telemetry.LogOptions{Key: []byte(os.Getenv("UNSWAY_LOG_KEY")), Content: f.content})
	s.options.Observe = telemetry.Join(s.options.Observe, log.Observe)
	return func() error {
		if err := errors.Join(log.Err(), closeFile()); err != nil {
			return fmt.Errorf("the decision log is incomplete: %w", err)
		}
		return nil
	}, nil
}
