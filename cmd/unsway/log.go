package main

import (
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
	log, closeLog, err := openLog(cmd, *f)
	if log != nil {
		s.options.Observe = telemetry.Join(s.options.Observe, log.Observe)
	}
	return closeLog, err
}
