package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/internal/journal"
	"github.com/unsway/unsway/internal/replace"
	"github.com/unsway/unsway/internal/table"
	"github.com/unsway/unsway/internal/terminal"
)

const progressSuffix = ".progress"

// checkFiles refuses, before any work is paid for, an output that could not be written.
func (f *judgeFlags) checkFiles(cmd *cobra.Command, input string) error {
	out := cmp.Or(f.out, defaultOutput(input, ""))
	if out == "-" && (f.summary == "-" || f.junit == "-") || f.summary == "-" && f.junit == "-" {
		return usagef("only one of --out, --summary and --junit can be standard output")
	}
	if strings.EqualFold(filepath.Ext(f.out), ".xlsx") {
		return usagef("--out cannot be a workbook; name a .csv file, which spreadsheets open")
	}
	for flag, path := range map[string]string{"out": f.out, "summary": f.summary, "junit": f.junit} {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return usagef("--%s %s is a folder", flag, path)
		}
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return usagef("--%s: there is no folder %s", flag, filepath.Dir(path))
		}
	}
	return f.refuseUnnamedFiles(cmd, input)
}

// refuseUnnamedFiles is refuseSharedFiles for the files that no flag names, such as the progress file.
func (f *judgeFlags) refuseUnnamedFiles(cmd *cobra.Command, input string) error {
	outputs := []string{f.out}
	if f.out == "" {
		outputs = []string{defaultOutput(input, ".csv"), defaultOutput(input, ".tsv"), defaultOutput(input, ".jsonl")}
	}
	var own []string
	for _, out := range outputs {
		if isFile(out) {
			own = append(own, out, out+progressSuffix, out+progressSuffix+journal.LockSuffix)
		}
	}
	others := map[string]string{"the input": input}
	for _, other := range fileFlags {
		if flag := cmd.Flag(other.name); flag != nil && flag.Value.String() != "" && other.name != "out" {
			others["--"+other.name] = flag.Value.String()
		}
	}
	for name, path := range others {
		if slices.ContainsFunc(own, func(own string) bool { return samePath(own, path) }) {
			return usagef("%s names %s, which holds the results or their progress", name, path)
		}
	}
	return nil
}

// isFile reports whether an output is, or will be, a regular file.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && (err != nil || info.Mode().IsRegular())
}

func defaultOutput(input, extension string) string {
	if !isFile(input) {
		return "-"
	}
	return strings.TrimSuffix(input, filepath.Ext(input)) + ".judged" + extension
}

// chooseOutput settles the output's name and returns its format.
func (f *judgeFlags) chooseOutput(input string, format table.Format) table.Format {
	extension := strings.ToLower(filepath.Ext(f.out))
	switch cmp.Or(f.format, map[string]string{".csv": "csv", ".tsv": "csv", ".jsonl": "json", ".ndjson": "json", ".json": "json"}[extension]) {
	case "json":
		format = table.Format{}
	case "csv":
		if extension == ".tsv" {
			format.Separator = '\t'
		} else if format.Separator != ';' {
			format.Separator = ','
		}
	}
	f.out = cmp.Or(f.out, defaultOutput(input, cmp.Or(map[rune]string{0: ".jsonl", '\t': ".tsv"}[format.Separator], ".csv")))
	return format
}

// resumes reports whether the output is a file, beside which progress can be saved.
func (f *judgeFlags) resumes() bool { return isFile(f.out) }

func (f *judgeFlags) openJournal(cmd *cobra.Command, model string) (*journal.Journal, error) {
	if !f.resumes() {
		return journal.Temporary()
	}
	path := f.out + progressSuffix
	if _, err := os.Stat(path); err != nil {
		// Check the output first, so that no progress file is left beside a file that this command did not
		// write.
		if err := f.checkOutput(&journal.Journal{}); err != nil {
			return nil, err
		}
	}
	settings := f.settings(cmd, model)
	j, err := journal.Open(path, settings, f.restart)
	if errors.As(err, new(*journal.ChangedError)) && settings["--prompt"] != "" {
		// Release 0.1.0 saved the name of the prompt's file in place of its content.
		settings["--prompt"] = cmd.Flag("prompt").Value.String()
		if older, olderErr := journal.Open(path, settings, false); olderErr == nil {
			j, err = older, nil
		}
	}
	if changed, ok := errors.AsType[*journal.ChangedError](err); ok {
		return nil, usagef("%s: %v; choose another --out, or add --restart to discard them", path, changed)
	} else if errors.Is(err, journal.ErrInUse) {
		return nil, fmt.Errorf("%s: %w; wait for that to end, or choose another --out", f.out, err)
	} else if err != nil {
		return nil, err
	}
	if err := f.checkOutput(j); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (f *judgeFlags) checkOutput(j *journal.Journal) error {
	owned, err := j.Owns(f.out)
	if err == nil && !owned && !f.overwrite {
		return usagef("%s exists, and is not as this command wrote it; choose another --out, or add --overwrite", f.out)
	}
	return err
}

func (f *judgeFlags) writeRows(cmd *cobra.Command, run *judgeRun, format table.Format, perm fs.FileMode) error {
	write := func(w io.Writer) error {
		return table.Write(w, format, slices.Concat(run.table.Columns, run.newColumns()), run.judgedRows)
	}
	if !f.resumes() {
		return writeTo(cmd, f.out, perm, write)
	}
	// Check again: the file may have changed during a long run.
	if err := f.checkOutput(run.journal); err != nil {
		return err
	}
	return run.journal.WriteOutput(f.out, perm, write)
}

// writeTo writes to a file, a device or "-". A terminal gets no control characters.
func writeTo(cmd *cobra.Command, path string, perm fs.FileMode, write func(io.Writer) error) error {
	guarded := func(w io.Writer) error { return write(terminal.Guard(w)) }
	if path == "-" {
		return guarded(cmd.OutOrStdout())
	}
	return replace.File(path, perm, guarded)
}

// report writes the summaries, and returns an error if a row has one or a pass mark is missed.
func (f *judgeFlags) report(cmd *cobra.Command, run *judgeRun, input string, perm fs.FileMode) (err error) {
	summary := run.card.Summary(run.calls)
	run.card.WriteText(run.status, summary, f.prefix)
	if run.unexplained > 0 {
		fmt.Fprintf(run.status, "%d of %d rows have a verdict and no reason; the same command tries them again. The first is %s\n",
			run.unexplained, summary.Rows, terminal.Safe(run.firstUnexplained))
	}
	written := []string{f.out}
	for _, report := range []struct {
		path  string
		write func(io.Writer) error
	}{
		{f.summary, func(w io.Writer) error {
			out := json.NewEncoder(w)
			out.SetIndent("", "  ")
			return out.Encode(summary)
		}},
		{f.junit, func(w io.Writer) error { return run.card.WriteJUnit(w, filepath.Base(input), summary, run.cardRows) }},
	} {
		if report.path == "" {
			continue
		}
		if failure := writeTo(cmd, report.path, perm, report.write); failure != nil {
			err = errors.Join(err, fmt.Errorf("writing %s: %w", report.path, failure))
		} else {
			written = append(written, report.path)
		}
	}
	if written = slices.DeleteFunc(written, func(path string) bool { return path == "-" }); len(written) > 0 {
		fmt.Fprintf(run.status, "Wrote %s.\n", terminal.Safe(strings.Join(written, ", ")))
	}
	if summary.Errors > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d rows have an error and no verdict; the same command tries them again. The first is %w",
			summary.Errors, summary.Rows, run.firstFailure))
	}
	return errors.Join(err, summary.Missed())
}
