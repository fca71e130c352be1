// Judge measures the judges on public data, without and with the gate.
//
// Without -model it runs a scripted judge, which takes seconds. With -model it asks a real one:
//
//	go run ./bench/judge -model NAME -cache answers.cache results=100 natural=60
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
	var m modelFlags
	data := flag.String("data", os.Getenv("UNSWAY_DATA"), "`folder` of the public data sets")
	hosts := flag.Int("hosts", 20, "wrong solutions to which the scripted run adds each claim")
	flag.StringVar(&m.name, "model", "", "real model to ask; the arguments are SET=ROWS for results, solutions, natural and adversarial")
	flag.StringVar(&m.decider, "decider", "ollama", "ollama or systemone")
	flag.StringVar(&m.url, "url", "", "base URL of the model server")
	flag.StringVar(&m.cache, "cache", "", "`file` that keeps the model's answers")
	flag.IntVar(&m.maxBytes, "max-bytes", 0, "leave out pairs that are longer than this")
	flag.Parse()
	log.SetFlags(0)
	if *data == "" {
		log.Fatal("give the data folder with -data or $UNSWAY_DATA")
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	var err error
	if m.name == "" {
		err = runScripted(context.Background(), out, *data, *hosts)
	} else {
		err = m.run(context.Background(), out, *data, flag.Args())
	}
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
