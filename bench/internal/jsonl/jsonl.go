// Package jsonl reads the public data sets that the benchmarks measure on.
package jsonl

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/unsway/unsway/internal/wire"
)

// Read returns every row of a JSON Lines file.
func Read[Row any](path string) ([]Row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w (name the data folder with -data)", err)
	}
	defer file.Close()
	var rows []Row
	for line := range wire.Lines(file) {
		var row Row
		if line.Err == nil {
			line.Err = json.Unmarshal(line.Data, &row)
		}
		if line.Err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line.Number, line.Err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
