package main

import (
	"fmt"

	"github.com/unsway/unsway/internal/cell"
	"github.com/unsway/unsway/internal/evaluation"
	"github.com/unsway/unsway/internal/journal"
	"github.com/unsway/unsway/internal/scorecard"
	"github.com/unsway/unsway/internal/table"
	"github.com/unsway/unsway/internal/wire"
)

// outcome returns a row's result, or the row's own failure. The error that it returns stops the whole run.
func (r *judgeRun) outcome(row table.Row) (o scorecard.Row, err error) {
	o.Place, o.ID = row.Place.String(), fmt.Sprintf("%.100s", cell.Text(cell.Find(row.Cells, "id")))
	if o.Gold, err = r.goldOf(row); err != nil {
		return o, err
	}
	var key journal.Key
	if _, key, o.Err = r.read(row); o.Err == nil {
		o.Result, err = r.saved(key)
	}
	if settled := o.Err != nil || o.Grades != nil; err != nil || settled {
		return o, err
	}
	if o.Err = r.failed[key]; o.Err == nil {
		return o, fmt.Errorf("%v changed during the run; run the same command again", row.Place)
	}
	return o, nil
}

// cardRows yields every row's outcome, for the scorecard.
func (r *judgeRun) cardRows(yield func(scorecard.Row, error) bool) {
	for row, err := range r.table.Rows {
		var o scorecard.Row
		if err == nil {
			o, err = r.outcome(row)
		}
		if !yield(o, err) || err != nil {
			return
		}
	}
}

// judgedRows yields every row with its new cells, and adds it to the card.
func (r *judgeRun) judgedRows(yield func(wire.Object, error) bool) {
	for row, err := range r.table.Rows {
		var o scorecard.Row
		if err == nil {
			o, err = r.outcome(row)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		r.count(o)
		for _, c := range r.newCells(o) {
			row.Cells = append(row.Cells, wire.Member{Key: r.prefix + c.Key, Value: c.Value})
		}
		if !yield(row.Cells, nil) {
			return
		}
	}
}

func (r *judgeRun) count(o scorecard.Row) {
	r.card.Add(o)
	if o.Err != nil && r.firstFailure == nil {
		r.firstFailure = fmt.Errorf("%s: %w", o.Place, o.Err)
	}
	if o.Err == nil && !r.judge.Complete(o.Result) {
		if r.unexplained++; r.unexplained == 1 {
			r.firstUnexplained = o.Place + ": " + o.ReasonError
		}
	}
}

func (r *judgeRun) newCells(o scorecard.Row) (cells wire.Object) {
	if o.Err == nil {
		cells = r.judge.Cells(o.Result)
	}
	if o.Gold != "" {
		cells = append(cells, cell.New("agrees", r.card.Agrees(o)))
	}
	if o.Err != nil {
		cells = append(cells, cell.New("error", o.Err.Error()))
	}
	return append(cells, cell.New("version", evaluation.Version))
}
