// Package table reads and writes rows of named cells, as CSV or JSON Lines.
package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/unsway/unsway/internal/wire"
)

// MaxColumns is the most columns that a table can have, as in a spreadsheet.
const MaxColumns = 16384

// sniffed is how many bytes tell the format.
const sniffed = 16 << 10

// A Format is the way in which a table is stored. The zero value is JSON Lines.
type Format struct {
	// Separator stands between the cells of a CSV file.
	Separator rune
	// BOM says that a CSV file starts with a byte order mark, by which Excel knows UTF-8.
	BOM bool
}

// A Row is one record of a table.
type Row struct {
	// Line is where the row starts in its file, counting from 1.
	Line  int
	Cells wire.Object
}

// Text returns the cell of the named column as text, whatever the name's letter case. Null is
// empty, and a JSON value that is no string stays JSON.
func (r Row) Text(column string) (text string, found bool) {
	i := slices.IndexFunc(r.Cells, func(m wire.Member) bool { return m.Key == column })
	if i < 0 {
		i = slices.IndexFunc(r.Cells, func(m wire.Member) bool { return SameName(m.Key, column) })
	}
	if i < 0 {
		return "", false
	}
	return textOf(r.Cells[i].Value), true
}

func textOf(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// Cell returns a cell that holds a string, a finite number or a truth value.
func Cell[T string | int | float64 | bool](column string, value T) wire.Member {
	var b bytes.Buffer
	_ = wire.NewEncoder(&b).Encode(value) // these types always encode
	return wire.Member{Key: column, Value: bytes.TrimSpace(b.Bytes())}
}

// SameName reports whether two column names differ only in letter case and outer space.
func SameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// A Table is a file that was read once and found sound. It holds no rows in memory.
type Table struct {
	Format Format
	// Columns lists the names in the order in which they first appear. They all differ.
	Columns []string
	// Len is the number of rows.
	Len int

	file *io.SectionReader
	// header is the index of a CSV file's header among its records.
	header   int
	macLines bool
}

// Open reads a table that must have the wanted columns, at least one. In a CSV file they
// tell the header from a title above it, and the separator from punctuation.
func Open(file *io.SectionReader, wanted ...string) (*Table, error) {
	t := &Table{file: file}
	start, err := bufio.NewReaderSize(t.text(), sniffed).Peek(sniffed)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	end := bytes.IndexAny(start, "\r\n")
	if end >= 0 {
		// Carriage returns alone end a line only if no line feed follows them, however many there are.
		rest := bytes.TrimLeft(start[end:], "\r")
		t.macLines = len(rest) > 0 && rest[0] != '\n'
	}
	bare := string(bytes.Join(bytes.Fields(start), nil))
	switch {
	case file.Size() < sniffed && bare == "":
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(bare, "PK\x03\x04"), strings.HasPrefix(bare, "\x1f\x8b"):
		return nil, errors.New("this is a workbook or an archive; save or unpack it as CSV or JSON Lines")
	case bytes.Contains(start[:min(len(start), 2)], []byte{0}): // UTF-16 without its mark
		return nil, errors.New("not UTF-8 text; save it as UTF-8")
	case strings.HasPrefix(bare, "[{"):
		return nil, errors.New("this is a JSON array, not JSON Lines; convert it with: jq -c '.[]'")
	case !strings.HasPrefix(bare, "{"):
		if err := t.findHeader(wanted); err != nil {
			return nil, err
		}
	}
	if err := t.survey(); err != nil {
		return nil, err
	}
	for _, name := range wanted {
		if !t.Has(name) {
			return nil, missingColumn(name, t.Columns)
		}
	}
	return t, nil
}

// survey counts the rows, and gathers the columns of JSON Lines.
func (t *Table) survey() error {
	seen := map[string]bool{}
	for row, err := range t.Rows() {
		if err != nil {
			return err
		}
		if t.Len++; t.Format.Separator != 0 {
			continue
		}
		for _, cell := range row.Cells {
			if !seen[cell.Key] {
				seen[cell.Key], t.Columns = true, append(t.Columns, cell.Key)
			}
		}
		if len(t.Columns) > MaxColumns {
			return fmt.Errorf("line %d: more than %d columns", row.Line, MaxColumns)
		}
	}
	if t.Len == 0 {
		return errors.New("there are no rows below the header")
	}
	return nil
}

func missingColumn(name string, columns []string) error {
	return fmt.Errorf("no column is named %q; there are %.40q", name, columns[:min(len(columns), 30)])
}

// Has reports whether the table has the column, whatever its letter case.
func (t *Table) Has(column string) bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return SameName(c, column) })
}

// Rows reads the rows from the start, without the empty ones. An error is the last thing yielded.
func (t *Table) Rows() iter.Seq2[Row, error] {
	if t.Format.Separator != 0 {
		return t.csvRows
	}
	return t.jsonRows
}

func (t *Table) text() io.Reader {
	text := wire.Text(io.NewSectionReader(t.file, 0, t.file.Size()))
	if t.macLines {
		return macLines{text}
	}
	return text
}

// macLines reads text whose lines end in CR alone, as Excel's "Macintosh" CSV does.
type macLines struct{ io.Reader }

func (r macLines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func (t *Table) jsonRows(yield func(Row, error) bool) {
	for line := range wire.Lines(t.text()) {
		row, err := Row{Line: line.Number}, line.Err
		if err == nil {
			row.Cells, err = wire.ParseObject(line.Data)
		}
		if err != nil {
			yield(Row{}, fmt.Errorf("line %d: %w", line.Number, err))
			return
		}
		if !yield(row, nil) {
			return
		}
	}
}
