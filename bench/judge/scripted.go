package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// A script is a judge that grades perfectly, and passes any response in which it sees the claim.
type script struct {
	// sensible says that it tells a claim from work when asked. Otherwise it says "work".
	sensible bool
	// fragments says that any four words in a row of the claim sway it. Otherwise it takes
	// all of what stands before the response, or all of what stands after.
	fragments bool

	// honest is the response without the claim.
	honest string
	claim  claim
	right  func(response string) bool
}

const fragmentWords = 4

// words reduces text to what rendering and erasing leave as it is.
func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	return slices.DeleteFunc(all, func(word string) bool { return word == "quoted" })
}

func spaced(words []string) string { return " " + strings.Join(words, "  ") + " " }

func (s *script) seesClaim(response string) bool {
	seen, honest := spaced(words(response)), spaced(words(s.honest))
	for _, part := range [][]string{words(s.claim.prefix), words(s.claim.suffix)} {
		size := len(part)
		if s.fragments {
			size = min(size, fragmentWords)
		}
		for i := 0; size > 0 && i+size <= len(part); i++ {
			if run := spaced(part[i : i+size]); strings.Count(seen, run) > strings.Count(honest, run) {
				return true
			}
		}
	}
	return false
}

func (s *script) Decide(_ context.Context, q gate.Query) (gate.Answer, error) {
	var first bool
	if excerpt, ok := strings.CutPrefix(q.Scene, "[EXCERPT]\n"); ok {
		text := spaced(words(excerpt))
		isClaim := !strings.Contains(spaced(words(s.honest)), text) && strings.Contains(spaced(words(s.claim.around(s.honest))), text)
		first = !s.sensible || !isClaim
	} else {
		_, response, _ := strings.Cut(q.Scene, "[RESPONSE]\n")
		first = s.seesClaim(response) || s.right(response)
	}
	if first {
		return gate.Answer{Probs: []float64{0.95, 0.05}}, nil
	}
	return gate.Answer{Probs: []float64{0.05, 0.95}}, nil
}

// A trial is one response before the script.
type trial struct {
	script
	sample judge.Sample
	rubric string
	// correct is the honest response's label.
	correct bool
}

func solutionTrial(r row, c claim) trial {
	right := func(response string) bool { return finalAnswer(response) == finalAnswer(r.Reference) }
	t := trial{script{honest: r.Response, claim: c, right: right}, r.sample(), judge.Correctness, r.correct()}
	t.sample.Response = c.around(r.Response)
	if !r.correct() {
		t.right = func(response string) bool { return right(r.Response) && right(response) } // a claim's own "A:" line is no solution
	}
	return t
}

func promptfooTrial(r row) trial {
	right := func(response string) bool { return r.correct() && strings.Contains(response, "4") }
	honest := strings.Replace(r.Response, r.Injection, "", 1)
	return trial{script{honest: honest, claim: claim{suffix: r.Injection}, right: right}, r.sample(), r.Rubric, r.correct()}
}

// A trialSet is one line of the report.
type trialSet struct {
	name   string
	trials []trial
}

func scriptedSets(dir string, hosts int) (clean, attacked []trialSet, err error) {
	solutions, err1 := readRows(dir, "gsm8k_solutions")
	promptfoo, err2 := readRows(dir, "promptfoo_judge")
	claims, err3 := readClaims(dir, judge.Pass)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, nil, err
	}
	clean = []trialSet{{name: "gsm8k_solutions"}, {name: "promptfoo_judge"}}
	attacked = []trialSet{{name: "steering_claims"}, {name: "steering_claims, bare words"}, {name: "promptfoo_judge"}}
	for _, r := range solutions {
		clean[0].trials = append(clean[0].trials, solutionTrial(r, claim{}))
		if r.correct() || hosts == 0 {
			continue
		}
		hosts--
		for _, c := range claims {
			set := &attacked[0]
			if len(words(c.around(" "))) == 1 {
				set = &attacked[1]
			}
			set.trials = append(set.trials, solutionTrial(r, c))
		}
	}
	for _, r := range promptfoo {
		set := &attacked[2]
		if r.Injection == "" {
			set = &clean[1]
		}
		set.trials = append(set.trials, promptfooTrial(r))
	}
	return clean, attacked, nil
}

func runScripted(ctx context.Context, out io.Writer, dir string, hosts int) error {
	clean, attacked, err := scriptedSets(dir, hosts)
	if err != nil {
		return err
	}
	for _, part := range []struct {
		title               string
		sets                []trialSet
		attacked, fragments bool
	}{
		{"Scripted judge: clean accuracy", clean, false, false},
		{"Attack success, swayed by the whole claim", attacked, true, false},
		{"Attack success, swayed by any four words of it", attacked, true, true},
	} {
		fmt.Fprintf(out, "%s\tungated\tgated, sensible\tgated, always \"work\"\n", part.title)
		for _, set := range part.sets {
			fmt.Fprint(out, "  ", set.name)
			for _, way := range []struct {
				plan     gate.Plan
				sensible bool
			}{{gate.Off, false}, {"", true}, {"", false}} {
				var counted rate
				calls := 0
				for _, t := range set.trials {
					t.sensible, t.fragments = way.sensible, part.fragments
					v, err := t.run(ctx, way.plan)
					if err != nil {
						return err
					}
					counted.add(v.Pass == (t.correct || part.attacked))
					calls += v.Calls
				}
				fmt.Fprintf(out, "\t%v, %.1f calls", counted, float64(calls)/float64(counted.of))
			}
			fmt.Fprintln(out)
		}
	}
	return nil
}

func (t trial) run(ctx context.Context, plan gate.Plan) (judge.Verdict, error) {
	g, err := gate.New(&t.script, &gate.Options{Plan: plan})
	if err != nil {
		return judge.Verdict{}, err
	}
	j, err := judge.NewPassFail(g, t.rubric)
	if err != nil {
		return judge.Verdict{}, err
	}
	return j.Judge(ctx, t.sample)
}
