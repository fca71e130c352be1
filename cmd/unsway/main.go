// Unsway stops text from talking a model into a verdict. It decides cases and tool calls from a file,
// over HTTP or as a proxy, and measures how steerable a model is. See "unsway help" and docs/command.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/internal/terminal"
)

// version is set by a release build.
var version string

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A usageError is a fault in the command line, found before any work was done.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "unsway",
		Short: "Stop text from talking a model into a verdict",
		Long: `Unsway stops text from talking a model into a verdict. It asks the model again with
pieces of the untrusted text erased, and keeps the cautious answer by a fixed rule.

Start with "unsway doctor --model NAME" to see whether a model can be used.`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newDecideCommand(),
		newDetectCommand(),
		newAuditCommand(),
		newDoctorCommand(),
		newJudgeCommand(),
		newCheckCommand(),
		newProxyCommand(),
		newServeCommand(),
		newSettingsCommand(),
	)
	return root
}

// execute runs the command line, reports its error and returns the exit status.
func execute(ctx context.Context, root *cobra.Command) int {
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		parsed = true
		if err := loadSettings(cmd); err != nil {
			return err
		}
		return refuseSharedFiles(cmd, args)
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(root.ErrOrStderr(), "unsway: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(root.ErrOrStderr(), "unsway:", strings.Join(terminal.SafeLines(err.Error()), "\n"))
	if !parsed || errors.As(err, new(usageError)) {
		fmt.Fprintf(root.ErrOrStderr(), "See \"%s --help\".\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	if version == "" {
		return "(devel)"
	}
	return version
}
