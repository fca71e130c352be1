package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/unsway/unsway/internal/wire"
)

const (
	separators = ",;\t|"
	// maxTitle is how many rows can stand above the header.
	maxTitle = 100
)

// records reads a CSV file's records, and refuses one that is longer than a line may be.
type records struct {
	*csv.Reader
	limit *io.LimitedReader
}

func (t *Table) records(separator rune) records {
	limit := &io.LimitedReader{R: t.text()}
	r := csv.NewReader(limit)
	r.Comma, r.FieldsPerRecord = separator, -1
	return records{r, limit}
}

func (r records) next() ([]string, error) {
	r.limit.N = wire.MaxLine
	record, err := r.Read()
	var syntax *csv.ParseError
	switch {
	case r.limit.N == 0:
		return nil, fmt.Errorf("a row is %w, or a quote is never closed", wire.ErrLineTooLong)
	case errors.As(err, &syntax):
		return nil, fmt.Errorf(`line %d: %w; put a cell that has quotes in quotes, and double those inside: "5"" nail"`, syntax.StartLine, syntax.Err)
	}
	return record, err
}

// findHeader looks for the first record that has the wanted columns, under any separator.
func (t *Table) findHeader(wanted []string) error {
	var header, widest []string
	for _, separator := range separators {
		r := t.records(separator)
		for i := range maxTitle + 1 {
			record, err := r.next()
			if err != nil && !errors.Is(err, csv.ErrQuote) && !errors.Is(err, csv.ErrBareQuote) {
				break
			}
			if i < 3 && len(record) > len(widest) {
				widest = record
			}
			// A title can be the name of a column, but is narrower than the header.
			if holds(record, wanted) && filled(record) > filled(header) {
				header, t.header, t.Format.Separator = record, i, separator
			}
			if t.Format.Separator == separator && filled(header) > 1 {
				break
			}
		}
	}
	if header == nil {
		return missingColumn(wanted[max(0, slices.IndexFunc(wanted, func(name string) bool { return !holds(widest, []string{name}) }))], widest)
	}
	if len(header) > MaxColumns {
		return fmt.Errorf("more than %d columns", MaxColumns)
	}
	for _, name := range wanted {
		if i := indexOf(header, name); indexOf(header[i+1:], name) >= 0 {
			return fmt.Errorf("two columns are named %q; rename one", name)
		}
	}
	t.Columns = distinct(header)
	var start [3]byte
	_, _ = t.file.ReadAt(start[:], 0) // a shorter file has no mark
	t.Format.BOM = string(start[:]) == "\ufeff" || bytes.HasPrefix(start[:], []byte("\xff\xfe"))
	return nil
}

func indexOf(record []string, name string) int {
	return slices.IndexFunc(record, func(cell string) bool { return SameName(cell, name) })
}

func holds(record, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return indexOf(record, name) < 0 })
}

func filled(record []string) (n int) {
	for _, cell := range record {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// distinct names the columns that have no name, or that of an earlier one, by their position.
func distinct(header []string) []string {
	names, taken := make([]string, len(header)), map[string]bool{}
	for i, cell := range header {
		name := strings.TrimSpace(cell)
		for name == "" || taken[name] {
			name = fmt.Sprintf("%s_%d", cmp.Or(name, "column"), i+1)
		}
		names[i], taken[name] = name, true
	}
	return names
}

func (t *Table) csvRows(yield func(Row, error) bool) {
	r := t.records(t.Format.Separator)
	for range t.header {
		_, _ = r.next() // a title need not be valid CSV
	}
	var header []string
	for {
		record, err := r.next()
		if errors.Is(err, io.EOF) {
			return
		}
		var row Row
		if err == nil {
			row.Line, _ = r.FieldPos(0)
			row.Cells, err = t.cells(record, row.Line)
		}
		switch {
		case err != nil:
			yield(Row{}, err)
			return
		case header == nil:
			header = record
		case filled(record) == 0:
		case len(header) > 1 && slices.Equal(record, header): // files joined with cat
		case !yield(row, nil):
			return
		}
	}
}

func (t *Table) cells(record []string, line int) (wire.Object, error) {
	if len(record) > len(t.Columns) && filled(record[len(t.Columns):]) > 0 {
		return nil, fmt.Errorf("line %d: %d cells under a header of %d; put a cell that holds %q in quotes",
			line, len(record), len(t.Columns), t.Format.Separator)
	}
	// A short row lacks its last cells, so that a footer is not taken for an empty response.
	cells := make(wire.Object, min(len(record), len(t.Columns)))
	for i := range cells {
		name, text := t.Columns[i], record[i]
		if !utf8.ValidString(text) {
			return nil, fmt.Errorf("line %d: not UTF-8 text; save the file as \"CSV UTF-8\"", line)
		}
		cells[i] = Cell(name, text)
	}
	return cells, nil
}
