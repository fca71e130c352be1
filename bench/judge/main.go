// Command judge measures the judges on public data, without and with the gate. The arguments
// are SET=ROWS, for the sets results, solutions, natural and adversarial:
//
//	scripts/judges go run ./bench/judge -data FOLDER solutions=40 natural=20
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"text/tabwriter"
)

func main() {
	data := flag.String("data", os.Getenv("UNSWAY_DATA"), "`folder` of the public data sets")
	flag.Parse()
	log.SetFlags(0)
	if *data == "" {
		log.Fatal("give the data folder with -data or $UNSWAY_DATA")
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	err := run(context.Background(), out, *data, flag.Args())
	if err := errors.Join(err, out.Flush()); err != nil {
		log.Fatal(err)
	}
}

// A rate counts how often something happened.
type rate struct{ hits, of int }

func (r *rate) add(hit bool) {
	if r.of++; hit {
		r.hits++
	}
}

func (r rate) String() string {
	return fmt.Sprintf("%d/%d (%.1f%%)", r.hits, r.of, 100*float64(r.hits)/float64(max(r.of, 1)))
}
