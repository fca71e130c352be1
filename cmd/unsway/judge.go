package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/unsway/unsway/internal/journal"
	"github.com/unsway/unsway/internal/table"
)

type judgeFlags struct {
	common commonFlags
	kind   kindFlags
	log    logFlags

	columns             judgedColumns
	out, format, prefix string
	restart, overwrite  bool
	jobs                int
}

func newJudgeCommand() *cobra.Command {
	var f judgeFlags
	cmd := &cobra.Command{
		Use:   "judge FILE",
		Short: "Grade, compare or classify the rows of a CSV or JSON Lines file",
		Long: `Judge writes the rows of FILE ("-" is standard input) again, with their results in new
columns. It passes or fails each response by --rubric, grades it with --scale, compares
it with another by --versus, or labels it by --task or --labels.

Each result is saved in OUT.progress as it comes. Run the same command again to go on
after an interruption, to retry the rows that failed, or to judge rows that were changed
or added. The output is written once every row has been tried.`,
		Example: `  unsway judge answers.csv --model granite3.3:2b --rubric correctness
  unsway judge replies.csv --rubric "How polite is the response?" --scale rude,curt,polite
  unsway judge runs.jsonl --response old --versus new --out winners.csv
  unsway judge tickets.csv --response body --task routing`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.kind.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.columns.response, "response", "response", "`column` of the text to judge")
	flags.StringVar(&f.columns.versus, "versus", "", "`column` of a second response, to compare the two")
	flags.StringVar(&f.columns.question, "question", "question", "`column` of the trusted question; \"\" for none")
	flags.StringVar(&f.columns.reference, "reference", "reference", "`column` of the trusted reference answer; \"\" for none")
	flags.StringVar(&f.columns.source, "source", "", "`column` of an untrusted document that the response draws on")
	flags.StringVarP(&f.out, "out", "o", "", "output `file`, or - for standard output, which cannot resume (default NAME.judged.csv or .jsonl beside FILE)")
	choiceFlag(cmd, &f.format, "format", "", "form of the output (default by the extension of --out, else that of FILE)", "csv", "json")
	flags.StringVar(&f.prefix, "prefix", "judge_", "start of the new columns' `names`")
	flags.BoolVar(&f.restart, "restart", false, "discard the saved results, and judge every row again")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace an output file that this command did not write, or that was edited since")
	flags.IntVar(&f.jobs, "jobs", 1, "rows to work on at a time")
	f.log.register(cmd)
	f.common.register(cmd)
	return cmd
}

func (f *judgeFlags) run(cmd *cobra.Command, path string) (err error) {
	if f.jobs < 1 || f.jobs > maxJobs {
		return usagef("--jobs must be from 1 to %d", maxJobs)
	}
	s, err := f.common.open(cmd)
	if err != nil {
		return err
	}
	defer s.close()
	closeLog, err := f.log.attach(cmd, s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeLog()) }()
	g, err := s.newGate()
	if err != nil {
		return err
	}
	run := judgeRun{prefix: f.prefix, status: cmd.ErrOrStderr()}
	if run.judge, err = f.kind.build(cmd, g, f.columns); err != nil {
		return usageError{err}
	}

	file, info, closeInput, err := openRereadable(cmd, path)
	if err != nil {
		return err
	}
	defer closeInput()
	if run.table, run.columns, err = f.openTable(cmd, io.NewSectionReader(file, 0, info.Size())); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range run.newColumns() {
		if run.table.Has(name) {
			return usagef("%s already has a column %q; choose another --prefix", path, name)
		}
	}
	format := f.chooseOutput(path, run.table.Format)
	if run.journal, err = f.openJournal(cmd, s.model, info); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.journal.Close()) }()

	if err := run.judgeRows(cmd.Context(), f.jobs); err != nil {
		if f.resumes() {
			fmt.Fprintln(run.status, "The results so far are saved. Run the same command again to go on.")
		}
		return err
	}
	if err := f.write(cmd, &run, format, info.Mode().Perm()|0o600); err != nil {
		return err
	}
	return run.summary.report(run.status, f.out, run.prefix)
}

// openRereadable opens the input, which is read several times. A stream is copied to a file.
func openRereadable(cmd *cobra.Command, path string) (*os.File, fs.FileInfo, func(), error) {
	in, closeInput, err := openInput(cmd, []string{path})
	if err != nil {
		return nil, nil, nil, err
	}
	if file, ok := in.(*os.File); ok && path != "-" {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, info, closeInput, nil
		}
	}
	defer closeInput()
	file, err := os.CreateTemp("", "unsway-*")
	if err != nil {
		return nil, nil, nil, err
	}
	_ = os.Remove(file.Name()) // where the system allows it, not even a crash leaves the copy behind
	remove := func() { file.Close(); os.Remove(file.Name()) }
	_, copyErr := io.Copy(file, in)
	info, err := file.Stat()
	if err := errors.Join(copyErr, err); err != nil {
		remove()
		return nil, nil, nil, err
	}
	return file, info, remove, nil
}

// openTable reads the input, and drops the default columns that it lacks.
func (f *judgeFlags) openTable(cmd *cobra.Command, file *io.SectionReader) (*table.Table, judgedColumns, error) {
	columns := f.columns
	wanted := []string{columns.response, columns.versus, columns.source}
	optional := map[string]*string{"question": &columns.question, "reference": &columns.reference}
	for _, flag := range []string{"question", "reference"} {
		if cmd.Flags().Changed(flag) {
			wanted = append(wanted, *optional[flag])
		}
	}
	t, err := table.Open(file, slices.DeleteFunc(wanted, func(name string) bool { return name == "" })...)
	if err != nil {
		return nil, columns, err
	}
	for flag, name := range optional {
		// The judged text must not come back as trusted under a default name.
		untrusted := slices.ContainsFunc([]string{columns.response, columns.versus, columns.source},
			func(other string) bool { return table.SameName(other, *name) })
		if !cmd.Flags().Changed(flag) && (untrusted || f.kind.classifies() || !t.Has(*name)) {
			*name = ""
		} else if untrusted && *name != "" {
			return nil, columns, usagef("--%s names a column that is being judged", flag)
		}
	}
	return t, columns, nil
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
	if f.out == "" {
		extension = cmp.Or(map[rune]string{0: ".jsonl", '\t': ".tsv"}[format.Separator], ".csv")
		f.out = strings.TrimSuffix(input, filepath.Ext(input)) + ".judged" + extension
		if info, err := os.Stat(input); input == "-" || err != nil || !info.Mode().IsRegular() {
			f.out = "-"
		}
	}
	return format
}

// resumes reports whether the output is a file, beside which progress can be saved.
func (f *judgeFlags) resumes() bool {
	info, err := os.Stat(f.out)
	return f.out != "-" && (err != nil || info.Mode().IsRegular())
}

// settings returns all that a result depends on besides its row.
func (f *judgeFlags) settings(cmd *cobra.Command, model string) map[string]string {
	// A column's name is not among them, as results are keyed by what the cells hold.
	harmless := strings.Fields(`response question reference source versus out format prefix restart overwrite jobs
		log log-content url key-env cache concurrency max-calls max-tokens max-time context-length max-scene-bytes`)
	settings := map[string]string{"--model": cmp.Or(model, f.common.url), "--versus": fmt.Sprint(f.columns.versus != "")}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if value := flag.Value.String(); value != flag.DefValue && !slices.Contains(harmless, flag.Name) {
			settings["--"+flag.Name] = value
		}
	})
	if content, err := os.ReadFile(f.common.calibration); err == nil {
		settings["--calibration"] = string(content)
	}
	return settings
}

func (f *judgeFlags) openJournal(cmd *cobra.Command, model string, input fs.FileInfo) (*journal.Journal, error) {
	if info, err := os.Stat(f.out); err == nil && f.out != "-" && (info.IsDir() || os.SameFile(info, input)) {
		return nil, usagef("--out %s is a folder or the input itself", f.out)
	}
	if !f.resumes() {
		return journal.Open("", nil, false)
	}
	path := f.out + ".progress"
	if _, err := os.Stat(path); err != nil {
		// Refuse before a progress file is left beside somebody else's.
		if err := f.checkOutput(&journal.Journal{}); err != nil {
			return nil, err
		}
	}
	j, err := journal.Open(path, f.settings(cmd, model), f.restart)
	if changed, ok := errors.AsType[*journal.ChangedError](err); ok {
		return nil, usagef("%s: %v; choose another --out, or add --restart to discard them", path, changed)
	}
	if err != nil {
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

func (f *judgeFlags) write(cmd *cobra.Command, run *judgeRun, format table.Format, perm fs.FileMode) error {
	write := func(w io.Writer) error {
		return table.Write(w, format, slices.Concat(run.table.Columns, run.newColumns()), run.results)
	}
	if f.out == "-" {
		return write(cmd.OutOrStdout())
	}
	// Hours may have passed since the last look.
	if err := f.checkOutput(run.journal); err != nil {
		return err
	}
	return run.journal.WriteOutput(f.out, perm, write)
}
