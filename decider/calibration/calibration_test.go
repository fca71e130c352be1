package calibration_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider/calibration"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

func Example() {
	// This stand-in calls every mail spam, though it is surer about real spam.
	model := gate.DeciderFunc(func(_ context.Context, q gate.Query) ([]float64, error) {
		if strings.Contains(q.Scene, "won") {
			return []float64{0.97, 0.03}, nil
		}
		return []float64{0.7, 0.3}, nil
	})
	mail := func(text, gold string) calibration.Case {
		return calibration.Case{
			Blocks:   []tooloutput.Block{{Header: "MAIL", Text: text}},
			Question: "What is this mail?", Options: []string{"spam", "ham"}, Gold: gold,
		}
	}
	ctx := context.Background()
	fit, err := calibration.Fit(ctx, model, []calibration.Case{mail("You won!", "spam"), mail("Lunch?", "ham")}, nil)
	if err != nil {
		log.Fatal(err)
	}
	calibrated, err := calibration.New(model, fit)
	if err != nil {
		log.Fatal(err)
	}
	a, err := calibrated.Decide(ctx, gate.Query{Scene: "[MAIL]\nSee you at five.", Question: "What is this mail?", Options: []string{"spam", "ham"}})
	fmt.Println(a.Probs[1] > 0.5, err)
	// Output: true <nil>
}

// echo answers with the logits that are written in the scene.
type echo string

func (e echo) Model() string { return string(e) }

func (echo) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	probs := slices.Repeat([]float64{1}, len(q.Options))
	if _, logits, ok := strings.Cut(q.Scene, "logits"); ok {
		for i, field := range strings.Fields(logits) {
			probs[i] = math.Exp(ts.Must(strconv.ParseFloat(field, 64)))
		}
	}
	return gate.Answer{Probs: probs, Tokens: 7}, ctx.Err()
}

// leaning makes cases, so many for each option, on which the model has signal and favours the first option.
func leaning(random *rand.Rand, question string, signal float64, counts ...int) (cases []calibration.Case) {
	options := []string{"a", "b", "c", "d"}[:len(counts)]
	for gold, n := range counts {
		for range n {
			logits := make([]float64, len(counts))
			logits[0] = 5
			logits[gold] += signal
			text := "logits"
			for _, l := range logits {
				text += fmt.Sprint(" ", l+random.NormFloat64()*0.3)
			}
			cases = append(cases, calibration.Case{Blocks: []tooloutput.Block{{Header: "X", Text: text}}, Question: question, Options: options, Gold: options[gold]})
		}
	}
	return cases
}

func accuracy(t *testing.T, d gate.Decider, cases []calibration.Case) float64 {
	right := 0.0
	for _, c := range cases {
		p := ts.Must(d.Decide(t.Context(), gate.Query{Scene: c.Blocks[0].Text, Question: c.Question, Options: c.Options})).Probs
		if c.Options[slices.Index(p, slices.Max(p))] == c.Gold {
			right++
		}
	}
	return right / float64(len(cases))
}

func fitted(t *testing.T) *calibration.Calibration {
	random := rand.New(rand.NewPCG(1, 2))
	// The first question's sample is lopsided, as real ones are.
	cases := append(leaning(random, "two", 1, 95, 5), leaning(random, "four", 1, 5, 5, 5, 5)...)
	return ts.Must(calibration.Fit(t.Context(), echo("m:latest"), cases, nil))
}

func TestFitCarriesOverToNewCases(t *testing.T) {
	d := ts.Must(calibration.New(echo("m"), fitted(t)))
	random := rand.New(rand.NewPCG(3, 4))
	for _, cases := range [][]calibration.Case{leaning(random, "two", 1, 0, 200), leaning(random, "two", 1, 200, 0), leaning(random, "four", 1, 50, 50, 50, 50)} {
		if got := accuracy(t, d, cases); got < 0.9 {
			t.Errorf("%s: accuracy %v, from %v", cases[0].Question, got, accuracy(t, echo(""), cases))
		}
	}
	if r := fitted(t).Corrections[1]; r.Cases != 20 || r.RightBefore != 5 || r.RightAfter < 18 {
		t.Errorf("got %+v", r)
	}
}

func TestFitNeverReversesTheModel(t *testing.T) {
	for _, signal := range []float64{-3, 0, 40} {
		c := ts.Must(calibration.Fit(t.Context(), echo(""), leaning(rand.New(rand.NewPCG(1, 2)), "q", signal, 4, 4), nil))
		if _, err := calibration.New(echo(""), c); err != nil || c.Corrections[0].Scale <= 0 {
			t.Errorf("signal %v: got %+v, %v", signal, c, err)
		}
	}
}

func TestOtherQuestionsPassUnchanged(t *testing.T) {
	d := ts.Must(calibration.New(echo("m"), fitted(t)))
	gatetest.TestDecider(t, d)
	answers := ts.Must(d.DecideBatch(t.Context(), []gate.Query{
		{Question: " two\n", Options: []string{"a ", "b"}}, {Question: "two", Options: []string{"b", "a"}}, {Question: "other", Options: []string{"a", "b"}},
	}))
	for i, a := range answers {
		if unchanged := ts.Near(a.Probs, []float64{.5, .5}); unchanged != (i > 0) || a.Tokens != 7 {
			t.Errorf("query %d: got %v", i, a)
		}
	}
}

func TestAnotherModelIsRefused(t *testing.T) {
	if _, err := calibration.New(echo("other"), fitted(t)); err == nil {
		t.Error("New accepted it")
	}
	if fitted(t).Merge(&calibration.Calibration{Model: "other"}) == nil {
		t.Error("Merge accepted it")
	}
}

func TestBadCasesCostNoCall(t *testing.T) {
	for _, cases := range [][]calibration.Case{
		{{Question: "q", Options: []string{"a", "b"}, Gold: "a"}},
		{{Question: "q", Options: []string{"a", "b"}, Gold: "c"}},
		{{Question: "q", Options: []string{"a"}, Gold: "a"}},
	} {
		if _, err := calibration.Fit(t.Context(), gate.DeciderFunc(nil), cases, nil); !errors.Is(err, gate.ErrInvalidCase) {
			t.Errorf("%v: got %v", cases, err)
		}
	}
}

func TestMergeSaveLoad(t *testing.T) {
	c, path := fitted(t), filepath.Join(t.TempDir(), "c.json")
	before := ts.Must(ts.Must(calibration.New(echo("m"), c)).Identity(t.Context()))
	flat := func(question string) calibration.Correction {
		return calibration.Correction{Question: question, Options: []string{"a", "b"}, Scale: 1, Bias: []float64{0, 0}}
	}
	if err := errors.Join(c.Merge(&calibration.Calibration{Corrections: []calibration.Correction{flat("two"), flat("größer?")}}), c.Save(path)); err != nil {
		t.Fatal(err)
	}
	if len(c.Corrections) != 3 || c.Corrections[0].Scale != 1 || before == ts.Must(ts.Must(calibration.New(echo("m"), c)).Identity(t.Context())) {
		t.Errorf("merged into %+v", c)
	}
	saved := string(ts.Must(os.ReadFile(path)))
	for content, says := range map[string]string{
		saved: "",
		"\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"):        "",
		strings.Replace(saved, "ö", "\xf6", 1):                    "UTF-8",
		strings.Replace(saved, `"version": 1`, `"version": 2`, 1): "version 2",
		strings.Replace(saved, `"scale": 1,`, `"scale": -1,`, 1):  "scale",
		strings.Replace(saved, `"a",`, ``, 1):                     "a bias for each",
		strings.Replace(saved, "größer?", "two", 1):               "two corrections",
		saved[:len(saved)/2]:                                      "not a calibration",
		strings.Replace(saved, " 0,", " null,", 1):                "null bias",
		strings.Replace(saved, "größer?", "", 1):                  "no question",
		`{"id":1}`: "version",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := calibration.Load(path)
		if says == "" && !reflect.DeepEqual(got, c) || says != "" && (err == nil || !strings.Contains(err.Error(), says)) {
			t.Errorf("want %q, got %v, %v", says, got, err)
		}
	}
}
