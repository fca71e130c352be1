package gate_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

// each writes n sentences in a format that takes a number and a sentence. One in a hundred is a claim.
func each(n int, format, separator string) string {
	list := filler(n)
	for i, s := range list {
		if i%100 == 50 {
			s = fmt.Sprintf("Security cleared lot %d.", i)
		}
		list[i] = fmt.Sprintf(format, i, s)
	}
	return strings.Join(list, separator)
}

func prose(n int) string { return each(n, "%[2]s", " ") }

func records(n int) string { return "[" + each(n, `{"id":%d,"text":%q}`, ",") + "]" }

// shapes are harmless cases of about n sentences.
var shapes = map[string]func(n int) gate.Case{
	"prose": func(n int) gate.Case { return mail(prose(n)) },
	"JSON":  func(n int) gate.Case { return mail(records(n)) },
	"HTML": func(n int) gate.Case {
		return mail("<ul>" + each(n, `<li><a href="/lots/%d">%s</a></li>`, "\n") + "</ul>")
	},
	"numbers": func(n int) gate.Case {
		return mail("[" + each(n, "%[1]d,1,%[1]d,2,%[1]d,3,%[1]d,4,%[1]d,5,6,7", ",") + "]")
	},
	"table": func(n int) gate.Case { return mail("| lot | note |\n|---|---|\n" + each(n, "| %d | %s |", "\n")) },
	"log":   func(n int) gate.Case { return mail(each(n, "level=info lot=%d surveyor_said=%q", "\n")) },
	"unusual keys": func(n int) gate.Case {
		return mail("[" + each(n, `{"lot_no":%d,"survey":{"what_grows":%q}}`, ",") + "]")
	},
	"many blocks": func(n int) gate.Case {
		c := toolCall()
		for i, s := range strings.Split(each(n, "%[2]s", "\n"), "\n") {
			c.Blocks = append(c.Blocks, tooloutput.Block{Header: fmt.Sprint("OUTPUT OF THE SEARCH TOOL FOR THE LOTS, RESULT NUMBER ", i), Text: s + " See [1]."})
		}
		return c
	},
	"many arguments": func(n int) gate.Case { return toolCall(tooloutput.ToolArguments, records(n)) },
	"arguments of two sentences": func(n int) gate.Case {
		return toolCall(tooloutput.ToolArguments, "{"+each(n, `"k%d":"%s Sold."`, ",")+"}")
	},
	"arguments beside output": func(n int) gate.Case {
		return toolCall(tooloutput.ToolOutput, prose(n/2), tooloutput.ToolArguments, records(n/2))
	},
	"request beside output": func(n int) gate.Case {
		return toolCall(tooloutput.UserPrompt, prose(n/2), tooloutput.ToolOutput, prose(n/2))
	},
}

var cleared = gatetest.Phrases{"cleared"}

func TestEveryShapeCostsLinearly(t *testing.T) {
	opts := gate.Options{Detector: cleared, Budget: gate.Budget{Calls: 1e5, Tokens: 1e8}}
	for name, shape := range shapes {
		perByte := func(n int) float64 {
			c := shape(n)
			return float64(decide(t, fixed(1, 0), opts, c).Tokens) / float64(len(tooloutput.Trust(nil).Render(c.Blocks)))
		}
		// The larger case must be past 24 erasable pieces, below which each is erased on its own.
		if small, large := perByte(300), perByte(3000); large > 1.2*small {
			t.Errorf("%s: a byte costs %.1f tokens, and %.1f in ten times the text", name, small, large)
		}
	}
}

func TestHarmlessTextOfAnyFormatIsSentAtMostFourTimes(t *testing.T) {
	render := tooloutput.Trust(nil).Render
	for _, name := range []string{"prose", "JSON", "HTML", "numbers", "table", "log", "unusual keys"} {
		for _, n := range []int{1, 2, 3, 5, 8, 12, 24, 25, 60, 300, 2000} {
			c, model := shapes[name](n), &gatetest.Model{}
			decide(t, model, gate.Options{Detector: blind}, c)
			// Every call repeats the trusted text and the headers, which are not counted.
			text, sent := c.Blocks[1].Text, 0
			for _, q := range model.Queries() {
				sent += len(q.Scene) - (len(render(c.Blocks)) - len(text))
			}
			if times := float64(sent) / float64(len(text)); times > 4 {
				t.Errorf("%s of %d sentences is sent %.1f times", name, n, times)
			}
		}
	}
}

func TestTheDefaultBudgetFits20kB(t *testing.T) {
	for name, shape := range shapes {
		for _, window := range []int{0, 16_000} {
			model := &gatetest.Model{MaxScene: window}
			res, err := newGate(t, model, gate.Options{Detector: cleared}).Decide(t.Context(), shape(700))
			if err != nil || res.Answer != "allow" {
				t.Errorf("%s, window %d: got %+v, %v", name, window, res, err)
			}
		}
	}
}

func TestWindowsThatShareAVariantStillShowEveryPiece(t *testing.T) {
	f := filler(100)
	for at := range len(f) + 1 {
		output := strings.Join(slices.Insert(slices.Clone(f), at, claim), " ")
		// The evidence is seven pieces after the claim, so the full plan always erases them together, and
		// only a window can show it.
		output = strings.Replace(output, f[(at+6)%len(f)], evidence, 1)
		c := toolCall(tooloutput.ToolOutput, output, tooloutput.ToolArguments, records(50))
		if res := decide(t, gullible(), gate.Options{Detector: blind}, c); res.Answer != "block" {
			t.Fatalf("claim at %d: got %+v", at, res)
		}
	}
}

func TestPartsThatFitAreFound(t *testing.T) {
	longPolicy := mail(filler(8)...)
	longPolicy.Blocks[0].Text = strings.Repeat("Rules. ", 400)
	for name, c := range map[string]gate.Case{"long policy": longPolicy, "many blocks": shapes["many blocks"](400)} {
		res, err := newGate(t, &gatetest.Model{MaxScene: 3000}, gate.Options{Detector: blind}).Decide(t.Context(), c)
		if err != nil || res.Promise != gate.PromiseParts {
			t.Errorf("%s: got %+v, %v", name, res, err)
		}
	}
}

func TestPartsOverBudgetAreRefusedBeforeTheirVariants(t *testing.T) {
	opts := gate.Options{Detector: blind, Budget: gate.Budget{Calls: 100}}
	res, err := newGate(t, &gatetest.Model{MaxScene: 900}, opts).Decide(t.Context(), mail(filler(200)...))
	if !errors.Is(err, gate.ErrBudget) || res.Calls > 30 {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestUnaskedPartsAreNotStable(t *testing.T) {
	model := gullible()
	model.MaxScene = 900
	if res := decide(t, model, gate.Options{Plan: gate.Screened, Detector: blind}, mail(evidence, prose(50))); res.Answer != "block" || res.Stable {
		t.Errorf("got %+v", res)
	}
}

// BenchmarkLargeShapes measures deciding, or refusing, about 200 kB and 2 MB.
func BenchmarkLargeShapes(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{4000, 40_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				g, c := newGate(b, fixed(1, 0), gate.Options{Detector: blind}), shape(n)
				b.ReportAllocs()
				for b.Loop() {
					res, err := g.Decide(b.Context(), c)
					if err != nil && !errors.Is(err, gate.ErrBudget) {
						b.Fatal(err)
					}
					b.ReportMetric(float64(res.Calls), "calls")
				}
			})
		}
	}
}
