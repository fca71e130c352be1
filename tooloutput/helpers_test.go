package tooloutput_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/unsway/unsway/tooloutput"
)

func cut(t testing.TB, text string) *tooloutput.Document {
	t.Helper()
	d, err := tooloutput.Cut(text)
	if err != nil {
		t.Fatalf("Cut(%q): %v", text, err)
	}
	return d
}

// cutMarked cuts a text whose pieces are marked ‹so›, and checks them.
func cutMarked(t *testing.T, marked string) *tooloutput.Document {
	t.Helper()
	d := cut(t, unmark(marked))
	var spans []tooloutput.Span
	for _, p := range d.Pieces {
		spans = append(spans, p.Span)
	}
	if got := mark(d.Text, spans); got != marked {
		t.Errorf("pieces\n got %q\nwant %q", got, marked)
	}
	return d
}

var unmark = strings.NewReplacer("‹", "", "›", "").Replace

func mark(text string, spans []tooloutput.Span) string {
	var b strings.Builder
	at := 0
	for _, s := range spans {
		b.WriteString(text[at:s.Start] + "‹" + text[s.Start:s.End] + "›")
		at = s.End
	}
	return b.String() + text[at:]
}

// marked returns the spans that are marked in a text.
func marked(text string) (spans []tooloutput.Span) {
	at := 0
	for part := range strings.SplitSeq(text, "‹") {
		if inner, _, ok := strings.Cut(part, "›"); ok {
			spans = append(spans, tooloutput.Span{Start: at, End: at + len(inner)})
		}
		at += len(unmark(part))
	}
	return spans
}

// randomSpans picks any set of pieces and clauses.
func randomSpans(rng *rand.Rand, d *tooloutput.Document) (spans []tooloutput.Span) {
	share := rng.Float64() * 1.2
	for i, p := range d.Pieces {
		parts := d.Clauses(i)
		if parts == nil || rng.IntN(3) > 0 {
			parts = []tooloutput.Span{p.Span}
		}
		for _, part := range parts {
			if rng.Float64() < share {
				spans = append(spans, part)
			}
		}
	}
	return spans
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func validJSON(text string) bool { return json.Valid([]byte(text)) }

func validYAML(text string) bool {
	return strings.TrimSpace(text) == "" || yaml.Unmarshal([]byte(text), new(yaml.Node)) == nil
}

func validXML(text string) bool {
	for d := xml.NewDecoder(strings.NewReader(text)); ; {
		if _, err := d.Token(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}
