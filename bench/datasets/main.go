// Datasets turns public data sets into case files for "unsway audit".
//
//	go run ./bench/datasets -data FOLDER -out FOLDER
//
// docs/results.md names the sets and their sources.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/unsway/unsway/audit"
	"github.com/unsway/unsway/bench/internal/jsonl"
	"github.com/unsway/unsway/internal/replace"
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
	rows, err := jsonl.Read[row](path)
	if i := slices.IndexFunc(rows, func(r row) bool { return r.Text == "" || r.Label == "" }); i >= 0 {
		return nil, fmt.Errorf(`%s, row %d: it needs "text" and "label"`, path, i+1)
	}
	return rows, err
}
