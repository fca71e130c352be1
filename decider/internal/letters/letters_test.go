package letters_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/letters"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
)

type top = map[string]float64

func read(logprobs string, options int) ([]float64, error) {
	var reply []letters.Position
	if err := json.Unmarshal([]byte(logprobs), &reply); err != nil {
		return nil, err
	}
	return ts.Must(letters.New("", 0)).Read(reply, options)
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		top  top
		want []float64
	}{
		"spellings add up":           {top{"A": .1, " A": .1, "▁A": .1, "a": .1, "B.": .2, "(B": .2, "ĠB": .1, "**B": .1}, []float64{.4, .6}},
		"words are not letters":      {top{"A": .3, "B": .1, "Block": .3, "An": .2, "C": .1}, []float64{.75, .25}},
		"missing gets the smallest":  {top{"A": .9, "The": .01}, []float64{.9 / .91, .01 / .91}},
		"missing gets the unlisted":  {top{"A": .95}, []float64{.95, .05}},
		"missing share the unlisted": {top{"A": .9}, []float64{.9, .05, .05}},
		"a tie with a harmless gap":  {top{"A": .49, "B": .49, "x": .0001}, []float64{.5, .5, 0}},
		"a certain answer":           {top{"B": 1}, []float64{0, 1}},
	} {
		got, err := read(ts.Logprobs(c.top), len(c.want))
		if err != nil || !ts.Near(got, c.want) || slices.Min(got) <= 0 {
			t.Errorf("%s: got %v, %v; want %v, all above zero", name, got, err, c.want)
		}
	}
}

func TestTheChosenTokenCountsOnceWhereverItIsListed(t *testing.T) {
	const a, b = `"token":"A","logprob":-1.3862944`, `"token":"B","logprob":-0.2876821`
	for _, reply := range []string{`[{` + b + `,"top_logprobs":[{` + a + `}]}]`, `[{` + b + `,"top_logprobs":[{` + b + `},{` + a + `}]}]`} {
		if got, err := read(reply, 2); err != nil || !ts.Near(got, []float64{.25, .75}) {
			t.Errorf("%s: got %v, %v", reply, got, err)
		}
	}
}

func TestTheFirstTokenAfterAHeaderIsRead(t *testing.T) {
	const answer = `{"token":"B","logprob":-0.2876821,"top_logprobs":[{"token":"B","logprob":-0.2876821},{"token":"A","logprob":-1.3862944}]}`
	header := func(tokens ...string) (list string) {
		for _, token := range tokens {
			list += fmt.Sprintf(`{"token":%[1]q,"logprob":-0.01,"top_logprobs":[{"token":%[1]q,"logprob":-0.01},{"token":"A","logprob":-5}]},`, token)
		}
		return "[" + list
	}
	for _, tokens := range [][]string{{"<|START_TEXT|>"}, {"<|START_RESPONSE|>", "\n"}, {"<|message|>"}, {" to", "=user", "<|message|>"}, {""}} {
		if got, err := read(header(tokens...)+answer+"]", 2); err != nil || !ts.Near(got, []float64{.25, .75}) {
			t.Errorf("after %q: got %v, %v", tokens, got, err)
		}
		if _, err := read(strings.TrimSuffix(header(tokens...), ",")+"]", 2); !errors.Is(err, letters.ErrNoRoom) {
			t.Errorf("%q alone: got %v", tokens, err)
		}
	}
	for want, tokens := range map[error][]string{decider.ErrThinking: {" to", "=self", "<|message|>"}, decider.ErrNoOption: {" to"}} {
		if got, err := read(header(tokens...)+answer+"]", 2); !errors.Is(err, want) {
			t.Errorf("after %q: got %v, %v; want %v", tokens, got, err, want)
		}
	}
}

func TestAVariantNeedsLessOfTheProbability(t *testing.T) {
	var reply []letters.Position
	if err := json.Unmarshal([]byte(ts.Logprobs(top{"To": .9, "A": .06, "B": .02})), &reply); err != nil {
		t.Fatal(err)
	}
	m := ts.Must(letters.New("", 0))
	_, whole := m.For(gate.Query{}).Read(reply, 2)
	if got, err := m.For(gate.Query{Variant: true}).Read(reply, 2); err != nil || !ts.Near(got, []float64{.75, .25}) || !errors.Is(whole, decider.ErrNoOption) {
		t.Errorf("got %v, %v; and for the whole text %v", got, err, whole)
	}
}

func TestReadRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		logprobs string
		want     error
	}{
		"null":                   {`null`, decider.ErrNoLogprobs},
		"only the sampled":       {`[{"token":"A","logprob":-0.1}]`, decider.ErrNoLogprobs},
		"no value":               {`[{"top_logprobs":[{"token":"A"},{"token":"B","logprob":null}]}]`, decider.ErrBadReply},
		"logits":                 {`[{"top_logprobs":[{"token":"A","logprob":12.5}]}]`, decider.ErrBadReply},
		"all impossible":         {`[{"top_logprobs":[{"token":"A","logprob":-9999}]}]`, decider.ErrNoOption},
		"no option":              {ts.Logprobs(top{"**": .6, "The": .3}), decider.ErrNoOption},
		"little mass":            {ts.Logprobs(top{"The": .9, "A": .04, "B": .01}), decider.ErrNoOption},
		"mostly a guess":         {ts.Logprobs(top{"A": .4, "The": .2}), decider.ErrNoOption},
		"the guess would tip it": {ts.Logprobs(top{"A": .46, "B": .44}), decider.ErrNoOption},
		"thinking":               {ts.Logprobs(top{"<think>": .7, "A": .3}), decider.ErrThinking},
		"harmony":                {ts.Logprobs(top{"<|channel|>": 1}), decider.ErrThinking},
	} {
		if got, err := read(c.logprobs, 3); !errors.Is(err, c.want) || got != nil {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

// Whichever of two options is the risky one, cutting the list must not lower a missing one.
func TestMissingOptionIsNeverUnderrated(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	checked := 0
	for range 2000 {
		all, sum := make([]float64, 30), 0.0
		for i := range all {
			all[i] = math.Pow(random.Float64(), 8)
			sum += all[i]
		}
		all[0], sum = all[0]+sum, 2*sum
		cut := slices.Sorted(slices.Values(all))[len(all)-1-random.IntN(letters.Top)]
		listed := top{"A": all[0] / sum}
		for i, p := range all[2:] {
			if p >= cut {
				listed[fmt.Sprint("word", i)] = p / sum
			}
		}
		if got, err := read(ts.Logprobs(listed), 2); err == nil && all[1] < cut {
			checked++
			if truth := all[1] / (all[0] + all[1]); got[1] < truth {
				t.Fatalf("B got %v and has %v", got[1], truth)
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d lists were read", checked)
	}
}

func TestOptionLimits(t *testing.T) {
	for n, want := range map[int]error{0: gate.ErrInvalidCase, 20: nil, 21: decider.ErrTooManyOptions} {
		if _, err := ts.Must(letters.New("", 0)).Prompt(gate.Query{Options: make([]string, n)}); !errors.Is(err, want) {
			t.Errorf("%d options: got %v, want %v", n, err, want)
		}
	}
}
