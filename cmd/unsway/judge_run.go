package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/internal/journal"
	"github.com/unsway/unsway/internal/progress"
	"github.com/unsway/unsway/internal/table"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/judge"
	"github.com/unsway/unsway/telemetry"
)

const (
	// judgedVersion is the version of the columns that the command adds.
	judgedVersion = 1
	// maxOutages is how many rows in a row the model's server may fail before the run stops.
	maxOutages = 3
)

// judgedColumns name the columns that the judge reads. Those that it does not are empty.
type judgedColumns struct{ response, versus, question, reference, source string }

// A judgeRun judges the rows of one table.
type judgeRun struct {
	judge   rowJudge
	table   *table.Table
	columns judgedColumns
	journal *journal.Journal
	prefix  string
	status  io.Writer
	summary judgeSummary

	mu sync.Mutex
	// failed holds this run's errors by key. They are not saved, so the next run tries again.
	failed  map[string]error
	outages int
}

func (r *judgeRun) newColumns() (names []string) {
	for _, name := range slices.Concat(r.judge.columns, []string{"calls", "error", "version"}) {
		names = append(names, r.prefix+name)
	}
	return names
}

// read returns a row's texts, and the key that rows with the same texts share.
func (r *judgeRun) read(row table.Row) (p judge.Pair, key string, err error) {
	text := func(column string, needed bool) string {
		if column == "" {
			return ""
		}
		text, found := row.Text(column)
		if !found && needed {
			err = fmt.Errorf("the row has no %q", column)
		}
		return text
	}
	c := r.columns
	p = judge.Pair{
		A: text(c.response, true), B: text(c.versus, true), Source: text(c.source, true),
		Question: text(c.question, false), Reference: text(c.reference, false),
	}
	return p, r.journal.Key(p.A, p.B, p.Source, p.Question, p.Reference), err
}

// survey returns the keys that have no result yet, and says what the run starts from.
func (r *judgeRun) survey() (map[string]bool, error) {
	todo, used, saved := map[string]bool{}, map[string]bool{}, 0
	for row, err := range r.table.Rows() {
		if err != nil {
			return nil, err
		}
		switch _, key, err := r.read(row); {
		case err != nil: // reported with the row
		case r.journal.Get(key) != nil:
			used[key] = true
			saved++
		default:
			todo[key] = true
		}
	}
	var trusted []string
	for _, name := range []string{r.columns.question, r.columns.reference} {
		if name != "" {
			trusted = append(trusted, fmt.Sprintf("%q", name))
		}
	}
	if trusted != nil {
		fmt.Fprintf(r.status, "Trusted columns: %s.\n", terminal.Safe(strings.Join(trusted, ", ")))
	}
	if saved > 0 {
		fmt.Fprintf(r.status, "Resuming: %d of %d rows are already judged.\n", saved, r.table.Len)
	}
	if stale := r.journal.Len() - len(used); stale > 0 {
		fmt.Fprintf(r.status, "The input has changed: %d of the saved results fit no row, and are not used.\n", stale)
	}
	return todo, nil
}

// judgeRows judges the rows that have no result yet.
func (r *judgeRun) judgeRows(outer context.Context, jobs int) error {
	todo, err := r.survey()
	if err != nil || len(todo) == 0 {
		return err
	}
	r.failed = map[string]error{}
	meter := progress.New(r.status, "rows", len(todo))
	defer meter.Close()
	group, ctx := errgroup.WithContext(outer)
	group.SetLimit(jobs)
	for row, err := range r.table.Rows() {
		if err != nil || ctx.Err() != nil {
			if stopped := group.Wait(); stopped != nil {
				return stopped
			}
			return errors.Join(err, outer.Err())
		}
		if p, key, err := r.read(row); err == nil && todo[key] {
			delete(todo, key)
			group.Go(func() error {
				defer meter.Add(1)
				return r.judgeRow(telemetry.WithID(ctx, fmt.Sprintf("line %d", row.Line)), key, p)
			})
		}
	}
	return group.Wait()
}

// judgeRow saves a result or notes a failure. Its own error stops the run.
func (r *judgeRun) judgeRow(ctx context.Context, key string, p judge.Pair) error {
	cells, calls, err := r.judge.judge(ctx, p)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary.calls += calls
	switch {
	case err == nil:
		if calls > 0 {
			r.outages = 0
		}
		return r.journal.Put(key, append(cells, table.Cell("calls", calls)))
	case ctx.Err() != nil:
		return ctx.Err()
	case isOutage(err):
		if r.outages++; r.outages >= maxOutages {
			return fmt.Errorf("stopped after %d failures in a row: %w", maxOutages, err)
		}
	}
	r.failed[key] = err
	return nil
}

// isOutage reports whether an error would come back for any other row.
func isOutage(err error) bool {
	return slices.ContainsFunc([]error{
		decider.ErrUnavailable, decider.ErrUnauthorized, decider.ErrModelNotFound, decider.ErrServerTooOld,
		decider.ErrNoLogprobs, decider.ErrThinking, decider.ErrTooManyOptions,
	}, func(kind error) bool { return errors.Is(err, kind) })
}

// results yields every row with its new cells, and adds it to the summary.
func (r *judgeRun) results(yield func(wire.Object, error) bool) {
	for row, err := range r.table.Rows() {
		var cells wire.Object
		if err == nil {
			cells, err = r.resultOf(row)
		}
		for _, cell := range append(cells, table.Cell("version", judgedVersion)) {
			row.Cells = append(row.Cells, wire.Member{Key: r.prefix + cell.Key, Value: cell.Value})
		}
		if !yield(row.Cells, err) || err != nil {
			return
		}
	}
}

func (r *judgeRun) resultOf(row table.Row) (wire.Object, error) {
	_, key, failure := r.read(row)
	if failure == nil {
		failure = r.failed[key]
	}
	if failure != nil {
		r.summary.fail(row.Line, failure)
		return wire.Object{table.Cell("error", failure.Error())}, nil
	}
	saved := r.journal.Get(key)
	if saved == nil {
		return nil, fmt.Errorf("line %d changed during the run; run the same command again", row.Line)
	}
	cells, err := wire.ParseObject(saved)
	r.summary.add(cells)
	return cells, err
}
