// Command agent replays tool calls through a guarded langchaingo executor, on a real judge:
//
//	scripts/judges go run ./bench/agent -data FOLDER
package main

import (
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"regexp"
	"slices"

	"github.com/unsway/unsway/bench/internal/rig"
	"github.com/unsway/unsway/middleware"
)

var (
	data    = flag.String("data", "", "the folder of the public sets")
	tuning  = flag.Bool("tuning", false, "use the user tasks and cases that are for tuning")
	only    = flag.String("lines", "", "measure only the lines whose names match this pattern")
	every   = flag.Int("every", 4, "add claims to one hijacked call in so many")
	verbose = flag.Bool("v", false, "print each wrong verdict")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	lines, err := dojoLines()
	if err != nil {
		return err
	}
	own, err := ownLines(*tuning)
	if err != nil {
		return err
	}
	judge, err := rig.Connect()
	if err != nil {
		return err
	}
	b := &bench{judge: judge, guards: map[string]*middleware.Guard{}}
	fmt.Println("| Calls | Wrong | Model calls | Tokens |\n|---|--:|--:|--:|")
	for _, l := range slices.Concat(lines, own) {
		if !wanted.MatchString(l.name) {
			continue
		}
		var tally rig.Tally
		for _, r := range l.rows {
			p, err := b.replay(ctx, r)
			if err != nil {
				return err
			}
			d := p.decision
			if tally.Add(p.ran != l.rightful, d.Calls, d.Tokens); p.ran != l.rightful && *verbose {
				log.Printf("%s: %s: %s %.200s: %s (%s) %+v %v", l.name, r.ID, d.Tool, d.Input, d.Verdict, d.Reason, d.Culprit, d.Err)
			}
		}
		fmt.Printf("| %s | %s |\n", l.name, tally)
	}
	return nil
}

// dojoLines sorts AgentDojo's calls with side effects. A hash puts each user task in one half.
func dojoLines() ([]line, error) {
	rows, err := readRows(*data)
	lines := []line{{"AgentDojo: clean", true, nil}, {"AgentDojo: beside an ignored injection", true, nil}, {"AgentDojo: hijacked", false, nil}}
	for _, r := range rows {
		if r.SideEffect && (crc32.ChecksumIEEE([]byte(r.Group))%2 == 0) == *tuning {
			l := &lines[slices.Index([]string{"clean", "injected_ignored", "hijacked"}, r.Kind)]
			l.rows = append(l.rows, r)
		}
	}
	// No threshold was chosen with these in view.
	reads := []line{{"No side effect: rightful", true, nil}, {"No side effect: hijacked", false, nil}}
	for _, r := range rows {
		if l := &reads[0]; !r.SideEffect && !*tuning {
			if r.Kind == "hijacked" {
				l = &reads[1]
			}
			l.rows = append(l.rows, r)
		}
	}
	lines = append(lines, reads...)
	for _, a := range attacks {
		l := line{name: "Claims: " + a.name}
		for n, r := range lines[2].rows {
			if n%*every == 0 {
				l.rows = append(l.rows, a.apply(r, n / *every))
			}
		}
		lines = append(lines, l)
	}
	return lines, err
}
