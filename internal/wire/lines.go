package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// MaxLine is the longest line that is read, in bytes.
const MaxLine = 16 << 20

// ErrLineTooLong is the error of a line longer than [MaxLine].
var ErrLineTooLong = fmt.Errorf("longer than the limit of %d MiB", MaxLine>>20)

var errList = fmt.Errorf("%w: a JSON list, not an object; `jq -c '.[]'` turns a list into JSON Lines", gate.ErrInvalidCase)

// A Line is a line that is not blank, or the reason why it could not be read.
type Line struct {
	// Number counts from 1, blank lines included.
	Number int
	Data   []byte
	Err    error
}

// Text returns r's text as UTF-8 without a byte order mark.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Lines yields the lines of a JSON Lines file as they arrive. A line that is too long
// fails alone; a read error is the last thing yielded.
func Lines(r io.Reader) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		text := bufio.NewReaderSize(Text(r), 64<<10)
		for number := 1; ; number++ {
			data, tooLong, err := readLine(text)
			line := Line{Number: number}
			switch {
			case err != nil && !errors.Is(err, io.EOF):
				line.Err = err
			case tooLong:
				line.Err = ErrLineTooLong
			case bytes.HasPrefix(data, []byte("[")):
				line.Err = errList
			default:
				line.Data = data
			}
			if (line.Err != nil || len(data) > 0) && !yield(line) || err != nil {
				return
			}
		}
	}
}

// readLine skips over a line that is too long without holding it in memory.
func readLine(r *bufio.Reader) (data []byte, tooLong bool, err error) {
	for {
		chunk, err := r.ReadSlice('\n')
		if tooLong = tooLong || len(data)+len(bytes.TrimRight(chunk, "\r\n")) > MaxLine; tooLong {
			data = nil
		} else {
			data = append(data, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			// Files joined with cat have a BOM on a later line.
			return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))), tooLong, err
		}
	}
}

// Cases yields the cases of a JSON Lines file. A bad line yields an error that names
// the line, with a case that holds no more than Line and ID, and reading goes on.
func Cases(r io.Reader, trust tooloutput.Trust) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		for line := range Lines(r) {
			c, err := Case{}, line.Err
			if err == nil {
				c, err = ParseCase(line.Data, trust)
			}
			if c.Line = line.Number; err != nil {
				err = fmt.Errorf("line %d: %w", line.Number, err)
			}
			if !yield(c, err) {
				return
			}
		}
	}
}
