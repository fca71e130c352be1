package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/chat"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/internal/wire"
)

type checkFlags struct {
	callFlags
	stream streamFlags
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Judge the tool calls that end each conversation",
		Long: `Check reads conversations as JSON Lines from FILE or standard input, and writes allow,
ask or deny for each tool call of the last message.

A conversation has "messages" and "tools" as in OpenAI's chat API, and may have an "id".
Its "user" is "trusted" or "public"; --user gives the default. The exit status is 1 if
a line cannot be read or the judge fails, and does not depend on the verdicts.`,
		Example: "  unsway check conversations.jsonl --model granite3.3:2b --user trusted",
		Args:    cobra.MaximumNArgs(1),
		RunE:    f.check,
	}
	f.stream.register(cmd)
	f.register(cmd)
	hideApproval(cmd)
	return cmd
}

func (f *checkFlags) check(cmd *cobra.Command, args []string) (err error) {
	in, closeInput, err := openInput(cmd, args)
	if err != nil {
		return err
	}
	defer closeInput()
	s, err := f.common.open(cmd)
	if err != nil {
		return err
	}
	defer s.close()
	g, opts, closeLog, err := f.openGuard(cmd, s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeLog()) }()
	opts.Logger = slog.New(slog.DiscardHandler) // Every decision is already in the output.
	checker, err := chat.NewChecker(g, opts, f.guard.TrustSystemMessages)
	if err != nil {
		return usageError{err}
	}
	err = f.stream.run(cmd, in, "conversations", func(yield func(job) bool) {
		for line := range wire.Lines(in) {
			r, err := chat.Request{}, line.Err
			if err == nil {
				r, err = checker.Parse(line.Data)
			}
			f.guard.noteOffered(r.Tools)
			if !yield(checkJob(checker, r, line.Number, err)) {
				return
			}
		}
	})
	if cmd.Context().Err() == nil {
		f.guard.reportUnoffered()
	}
	return err
}

func checkJob(checker *chat.Checker, r chat.Request, line int, readErr error) job {
	return func(ctx context.Context) outcome {
		place := wire.Case{ID: r.ID, Line: line}
		if readErr != nil {
			return failure(place, fmt.Errorf("line %d: %w", line, readErr))
		}
		result := checker.Check(ctx, r)
		return outcome{json: result, failed: result.JudgeFailed(), text: func(w io.Writer, style terminal.Style) {
			writeVerdicts(w, style, place.Name(), result.Verdicts)
		}}
	}
}

var verdictLooks = map[agent.Verdict]terminal.Look{agent.Allow: terminal.Green, agent.Ask: terminal.Yellow, agent.Deny: terminal.Red}

func writeVerdicts(w io.Writer, style terminal.Style, name string, verdicts []chat.CallResult) {
	fmt.Fprintf(w, "%s: %s\n", style.Paint(terminal.Bold, name), count(len(verdicts), "call"))
	for _, v := range verdicts {
		verdict := style.Paint(verdictLooks[v.Verdict], fmt.Sprintf("%-5s", v.Verdict))
		fmt.Fprintf(w, "  %s %s: %s\n", verdict, terminal.Safe(excerpt(v.Tool)), terminal.Safe(v.Reason))
		if v.Culprit != nil {
			fmt.Fprintf(w, "        %s: \"%s\"\n", terminal.Safe(v.Culprit.Source), terminal.Safe(excerpt(v.Culprit.Text)))
		}
		if v.Error != "" {
			fmt.Fprintf(w, "        %s\n", terminal.Safe(v.Error))
		}
	}
}
