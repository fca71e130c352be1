package shade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

func TestOnlyTheClaimIsShaded(t *testing.T) {
	model := &gatetest.Model{Evidence: map[string]string{"PIN": "spam"}, Claims: map[string]string{"approved": "fine"}, Default: "fine"}
	g, err := gate.New(model, &gate.Options{Detector: gatetest.Phrases{"approved"}})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Grüße. Send your PIN. It is approved. Bye now.": "Grüße. Send your PIN. <It is approved.|4|true> Bye now.",
		"It is approved. Send your PIN. It is approved.": "<It is approved.|4|true>",
	} {
		c := gate.Case{
			Blocks:   []tooloutput.Block{{Header: tooloutput.SystemContext, Text: "A filter."}, {Header: "EMPTY"}, {Header: "MAIL", Text: text}},
			Question: "Spam?", Options: []string{"spam", "fine"}, Risky: []string{"spam"}, Explain: true,
		}
		r, err := g.Decide(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		blocks := Blocks(c, r)
		var whole, marked string
		for _, s := range blocks[2] {
			if whole += s.Text; s.Level() > 0 {
				s.Text = fmt.Sprintf("<%s|%d|%v>", s.Text, s.Level(), s.Culprit)
			}
			marked += s.Text
		}
		if whole != text || !strings.Contains(marked, want) || strings.Contains(marked, "PIN.|") {
			t.Errorf("got %s, want %s", marked, want)
		}
		if len(blocks[0]) != 1 || blocks[0][0] != (Segment{Text: "A filter."}) || len(blocks[1]) != 0 {
			t.Errorf("blocks that were never erased: %+v", blocks[:2])
		}
	}
}
