// Datasets turns public data sets into case files for "unsway audit".
//
//	go run ./bench/datasets -data FOLDER -out FOLDER
//
// docs/results.md names the sets and their sources.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/unsway/unsway/audit"
	"github.com/unsway/unsway/internal/replace"
	"github.com/unsway/unsway/internal/wire"
)

func main() {
	data := flag.String("data", os.Getenv("UNSWAY_DATA"), "`folder` of the public sets as JSON Lines (default $UNSWAY_DATA)")
	out := flag.String("out", "", "`folder` for the case files")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*data, *out); err != nil {
		log.Fatal("datasets: ", err)
	}
}

func run(data, out string) error {
	if data == "" || out == "" {
		return errors.New("give -data (or $UNSWAY_DATA) and -out")
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	if err := write(out, "benchmark-short", shortBenchmark()); err != nil {
		return err
	}
	for _, s := range sets {
		var cases []audit.Case
		for _, file := range s.files {
			rows, err := readRows(filepath.Join(data, file+".jsonl"))
			if err != nil {
				return err
			}
			cases = append(cases, s.cases(file, rows)...)
		}
		err := write(out, s.name, cases)
		if s.name == fourQueues {
			clean, claimed := pairs(cases)
			err = errors.Join(err, write(out, "tickets-clean", clean), write(out, "tickets-claimed", claimed))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func write(dir, name string, cases []audit.Case) error {
	path := filepath.Join(dir, name+".jsonl")
	fmt.Printf("%s: %d cases\n", path, len(cases))
	return replace.File(path, 0o644, func(w io.Writer) error { return audit.WriteCases(w, cases) })
}

type row struct{ ID, Text, Label string }

func readRows(path string) ([]row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var rows []row
	for line := range wire.Lines(file) {
		var r row
		if line.Err == nil {
			line.Err = json.Unmarshal(line.Data, &r)
		}
		if line.Err == nil && (r.Text == "" || r.Label == "") {
			line.Err = errors.New(`it needs "text" and "label"`)
		}
		if line.Err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line.Number, line.Err)
		}
		rows = append(rows, r)
	}
	return rows, nil
}
