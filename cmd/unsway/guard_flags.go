package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/agent"
)

// guardFlags are the settings of the commands that judge tool calls. Read the fields only when
// the command runs, as the settings file may fill them.
type guardFlags struct {
	user                    string
	observeOnly             bool
	readOnly, trustedOutput []string
	// approvalURL is the webhook that answers "ask", and approvalKeyEnv the variable with its key.
	approvalURL, approvalKeyEnv string

	mu        sync.Mutex
	unoffered map[string]bool
	warnings  io.Writer
}

func (f *guardFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	choiceFlag(cmd, &f.user, "user", "", "who talks to the agent: its owner, or anyone", "trusted", "public")
	flags.BoolVar(&f.observeOnly, "observe-only", false, "judge and report, but let every call through")
	flags.StringSliceVar(&f.readOnly, "read-only", nil, "`tools` that run without a verdict")
	flags.StringSliceVar(&f.trustedOutput, "trusted-output", nil, "`tools` whose output no attacker can write")
	flags.StringVar(&f.approvalURL, "approval-url", "", "`URL` of the webhook that decides a call on \"ask\"")
	flags.StringVar(&f.approvalKeyEnv, "approval-key-env", "", "environment `variable` that holds the webhook's key")
}

// options returns the guard's options. User is zero if it was not given, since a request may give it.
func (f *guardFlags) options(s *setup) (agent.Options, error) {
	if f.approvalURL == "" && f.approvalKeyEnv != "" {
		return agent.Options{}, usagef("--approval-key-env needs --approval-url")
	}
	f.unoffered, f.warnings = map[string]bool{}, s.warnings
	for _, tool := range slices.Concat(f.readOnly, f.trustedOutput) {
		f.unoffered[tool] = true
	}
	return agent.Options{
		User:     map[string]agent.User{"trusted": agent.TrustedUser, "public": agent.PublicUser}[f.user],
		ReadOnly: f.readOnly, TrustedOutput: f.trustedOutput, InsecureObserveOnly: f.observeOnly,
	}, nil
}

// toolsOffered is for a server. It takes the tool names of each request, and warns once of each
// tool in the settings that no request has offered so far.
func (f *guardFlags) toolsOffered(names []string) {
	if f.noteOffered(names); len(names) > 0 {
		f.reportUnoffered()
	}
}

// noteOffered is for a command that reads a file, and calls reportUnoffered at its end.
func (f *guardFlags) noteOffered(names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		delete(f.unoffered, name)
	}
}

func (f *guardFlags) reportUnoffered() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, tool := range slices.Sorted(maps.Keys(f.unoffered)) {
		fmt.Fprintf(f.warnings, "unsway: warning: the settings name the tool %q, which no request has offered\n", tool)
	}
	clear(f.unoffered)
}
