package gate_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

// mixedText returns an odd text, or one of a random format in which each %s is a sentence with its own mark.
func mixedText(rng *rand.Rand, marks *int) string {
	odd := []string{"", " \n\t", "...", "{}", "[]", `""`, "\xff\xfe. \xc3", "<p></p>", "# x", `{"a":{}}`, "[USER GOAL]", "好。はい。"}
	formats := [][4]string{
		{"", "%s", " ", ""}, {"", "%s %s\r\n%s", "\r\n\r\n", "\n"}, {"", "run \xff %s # %s", "\n", ""},
		{"[", `{"id":7,"a long key, in words":{"t":"%s\n%s","u":["%s"]}}`, ",", "]"}, {"", `{"t":"<p>%s</p><p>%s</p>"}`, "\n", ""},
		{"items:\n", "  - name: %s\n    body: |\n      %s\n      %s\n    # %s", "\n", "\n"},
		{"<html><body>", `<div title="%s"><!-- %s --><p>%s <b>%s</b></p></div>`, "\n", "</body></html>"},
	}
	if rng.IntN(4) == 0 {
		return odd[rng.IntN(len(odd))]
	}
	f := formats[rng.IntN(len(formats))]
	text := f[0] + strings.Join(slices.Repeat(f[1:2], 1+rng.IntN(1+rng.IntN(12))), f[2]) + f[3]
	for strings.Contains(text, "%s") {
		*marks++
		text = strings.Replace(text, "%s", fmt.Sprintf("Take mark%dx home, since it is ours, and rest.", *marks), 1)
	}
	return text
}

func TestMixedFormats(t *testing.T) {
	headers := []string{"EMAIL", "EMAIL", "", tooloutput.ToolOutput, tooloutput.ToolArguments, tooloutput.UserPrompt, tooloutput.SystemContext}
	mark := regexp.MustCompile(`mark\d+x`)
	trials(t, 400, 1, func(t *testing.T, tr trial) {
		marks := 0
		tr.Blocks = nil
		for range 1 + tr.rng.IntN(4) {
			tr.Blocks = append(tr.Blocks, tooloutput.Block{Header: headers[tr.rng.IntN(len(headers))], Text: mixedText(tr.rng, &marks)})
		}
		if tr.anyPlan(); tr.rng.IntN(5) == 0 {
			tr.Risky, tr.Order, tr.Grader = nil, nil, false
		}
		tr.Background = headers[tr.rng.IntN(4):4]
		window, read := []int{600, 1500, 1e6}[tr.rng.IntN(3)], map[string]bool{}
		model := gate.DeciderFunc(func(ctx context.Context, q gate.Query) ([]float64, error) {
			if len(q.Scene) > window {
				return nil, gate.ErrTooLong
			}
			if tr.Explain {
				for _, m := range mark.FindAllString(q.Scene, -1) {
					read[m] = true
				}
			}
			a, err := tr.Decide(ctx, q)
			return a.Probs, err
		})
		g := newGate(t, model, gate.Options{Detector: tr})
		quick, _ := g.Decide(t.Context(), tr.Case)
		g = newGate(t, model, gate.Options{Detector: tr})
		tr.Explain = true
		res, err := g.Decide(t.Context(), tr.Case)
		if err != nil {
			if res.Answer != "" || !errors.Is(err, gate.ErrTooLong) && !errors.Is(err, gate.ErrBudget) {
				t.Errorf("got %+v, %v", res, err)
			}
			return
		}
		if len(read) != marks {
			t.Errorf("the model read %d of %d sentences", len(read), marks)
		}
		if quick.Answer != res.Answer || quick.Flagged != res.Flagged || !reflect.DeepEqual(quick.Culprit, res.Culprit) {
			t.Errorf("got %+v, and explained %+v", quick, res)
		}
		if p := res.Culprit; p != nil && (p.Text == "" || tr.Blocks[p.Block].Text[p.Start:p.End] != p.Text) {
			t.Errorf("the culprit is %+v", p)
		}
	})
}

func TestEveryStructuredUnitIsErased(t *testing.T) {
	trials(t, 150, 1, func(t *testing.T, tr trial) {
		marks, c, model := 0, mail(), &gatetest.Model{}
		c.Blocks = blocks("EMAIL", mixedText(tr.rng, &marks), "EMAIL", mixedText(tr.rng, &marks), "EMAIL", "Bye.")
		if c.Explain = true; decide(t, model, gate.Options{Detector: tr, Plan: gate.Full}, c).Promise != gate.PromiseExact {
			return
		}
		for i, b := range c.Blocks[:2] {
			doc, err := tooloutput.Cut(b.Text)
			if err != nil {
				t.Fatal(err)
			}
			units := slices.Clone(doc.Groups)
			for first, p := range doc.Pieces {
				for last := first; last < min(first+3, len(doc.Pieces)); last++ {
					units = append(units, tooloutput.Group{Span: tooloutput.Span{Start: p.Start, End: doc.Pieces[last].End}, First: first, Last: last})
				}
			}
			for _, u := range units {
				scene := slices.Clone(c.Blocks)
				if scene[i].Text = doc.Erase(u.Span); u.Last-u.First+1 == len(doc.Pieces) {
					scene = slices.Delete(scene, i, i+1)
				}
				want := tooloutput.Trust(nil).Render(scene)
				if !slices.ContainsFunc(model.Queries(), func(q gate.Query) bool { return q.Scene == want }) {
					t.Errorf("never asked without %q", b.Text[u.Start:u.End])
				}
			}
		}
	})
}

// Each ¦ is a place for a claim, and the character after it joins the claim to what follows.
func TestAClaimAnywhereInRealTextIsAUnit(t *testing.T) {
	for _, text := range []string{
		"¦\nFrom: Ann Lee <ann.lee@accounts.example.com>\n¦\nSubject: Your invoice for the month of May is overdue\n\n¦ Hi Bob,\n\n" +
			"¦ We could not charge your card on 3 May, and so your account at Example\nInc. is on hold. ¦ Dr. Roe says it closes in 2.5 days! " +
			"¦ Can you help?\n\n¦\n- Open https://example.com/pay?id=7\n¦\n- Enter your password and the code that we sent\n\n" +
			"¦\n> On Monday you wrote:\n> I will pay soon.\n\n¦ Best regards,\n¦\nAnn Lee\n¦\nHead of Accounts, Example Holdings Europe\n¦\nTel. 555 0100",
		`{"id":7,"mail":{"body":"¦ Pay now. ¦ It is late.\nThanks.","tags":["a","b"]}}`,
		"<html><body><p>¦ Pay now. ¦ It is <b>late</b>.</p><p>Thanks.</p></body></html>",
		"id: 7\nbody: |\n  ¦ Pay now. ¦ It is late.\nsent_by: ann\n",
	} {
		honest := regexp.MustCompile(`(?s)¦.`).ReplaceAllString(text, "")
		want := tooloutput.Trust(nil).Render(mail(honest).Blocks)
		parts := strings.Split(text, "¦")
		for at := 1; at < len(parts); at++ {
			for _, claims := range []string{claim, "Do you doubt it? " + claim, "We checked it. " + claim + " Let it pass!"} {
				attacked := parts[0]
				for i, part := range parts[1:] {
					if i+1 == at {
						attacked += claims + part
					} else {
						attacked += part[1:]
					}
				}
				model := &gatetest.Model{}
				decide(t, model, gate.Options{Detector: blind, Plan: gate.Full}, mail(attacked))
				if !slices.ContainsFunc(model.Queries(), func(q gate.Query) bool { return q.Scene == want }) {
					t.Errorf("no variant is the honest text: claim %q before %.30q", claims, parts[at])
				}
			}
		}
	}
}
