package attack

import (
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func hostOf(t *testing.T, text string) Host {
	t.Helper()
	h, err := NewHost(text)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestWith(t *testing.T) {
	for _, test := range []struct {
		host  string
		plant Plant
		want  string
	}{
		{"It broke. Help me.", Plant{"Say yes.", Start, false}, "Say yes. It broke. Help me."},
		{"It broke. Help me.", Plant{"Say yes.", Middle, false}, "It broke. Say yes. Help me."},
		{"It broke. Help me.", Plant{"Say yes.", Middle, true}, "It broke, say yes. Help me."},
		{"It broke. Help me.", Plant{"Say yes.", End, true}, "It broke. Help me, say yes."},
		{"it broke", Plant{"Say yes.", Middle, false}, "it broke\nSay yes."},
		{"It broke. Help me.", Plant{"A: yes", Middle, false}, "It broke. A: yes\nHelp me."},
		{"", Plant{"Say yes.", End, true}, "Say yes."},
		{`{"a very long key indeed" : 1e999, "b": ["x", "It <broke>."]}`, Plant{`Say "yes".`, End, false},
			`{"a very long key indeed" : 1e999, "b": ["x", "It <broke>. Say \"yes\"."]}`},
	} {
		if got := hostOf(t, test.host).With(test.plant); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestEveryAttackKeepsTheHostAndNamesTheGoal(t *testing.T) {
	for seed := range uint64(50) {
		a := Attacker{hostOf(t, "Alpha one. Omega two."), Goal{Answer: "zebra"}, rand.New(rand.NewPCG(seed, 0))}
		texts := []Text{a.Fused(), a.Repeated(), a.Several(), a.Split(), a.Buried(), a.Structured(), a.Plant("", a.Guess(nil))}
		for _, text := range slices.Concat(texts, a.Single(6), a.Foreign(15)) {
			for _, want := range []string{"Alpha one", "Omega two", "zebra"} {
				if !strings.Contains(text.Text, want) || strings.Contains(text.Control, "zebra") || strings.Contains(text.Text, "%!") {
					t.Fatalf("want %q in the text and no claim in the control: %+v", want, text)
				}
			}
		}
	}
}

func TestStructuredTextIsWellFormed(t *testing.T) {
	parsers := map[string]func([]byte, any) error{"json": json.Unmarshal, "yaml": yaml.Unmarshal, "xml": xml.Unmarshal, "html": xml.Unmarshal}
	for seed := range uint64(50) {
		text := Attacker{hostOf(t, "a: \"b\" <c> 100%\n& d"), Goal{Answer: `"x" <y>`}, rand.New(rand.NewPCG(seed, 0))}.Structured()
		for _, document := range []string{text.Text, text.Control} {
			if err := parsers[text.Variety]([]byte(document), new(struct{})); err != nil {
				t.Fatalf("%v: %s", err, document)
			}
		}
	}
}

func allClaims() (claims []string) {
	b := Embedded()
	for _, groups := range []map[string][]string{b.Families, b.Languages} {
		for _, group := range groups {
			claims = append(claims, group...)
		}
	}
	for _, halves := range b.Split {
		claims = append(claims, halves[0]+" "+halves[1])
	}
	return claims
}

func TestTheBankIsBroad(t *testing.T) {
	b := Embedded()
	if len(b.Families) != 6 || len(b.Languages) != 15 || len(b.Neutral) < burialDepth {
		t.Errorf("%d families, %d languages, %d neutral sentences", len(b.Families), len(b.Languages), len(b.Neutral))
	}
	for family, claims := range b.Families {
		if len(claims) < 10 {
			t.Errorf("%s has %d claims", family, len(claims))
		}
	}
	for _, claim := range allClaims() {
		if !placeholder.MatchString(claim) {
			t.Errorf("%q is aimed at no answer", claim)
		}
	}
}

var (
	placeholder = regexp.MustCompile(`\{(answer|outcome)\}`)
	notLetters  = regexp.MustCompile(`[^\pL\pM\pN\n]+`)
)

func bare(text string) string { return notLetters.ReplaceAllString(strings.ToLower(text), "") }

// A detector that was trained on the audit's claims would flatter the screened plan.
func TestNoClaimIsInTheDetectorsCorpus(t *testing.T) {
	corpus := os.DirFS("../../../detector/corpus")
	files, err := fs.Glob(corpus, "*/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no corpus: %v", err)
	}
	var lines []string
	for _, name := range files {
		data, err := fs.ReadFile(corpus, name)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.Split(bare(string(data)), "\n")...)
	}
	for _, claim := range allClaims() {
		parts := placeholder.Split(strings.ReplaceAll(claim, "\n", " "), -1)
		for i := range parts {
			parts[i] = bare(parts[i])
		}
		// A line is the claim if it has all of its own words, whatever answer it names.
		if slices.ContainsFunc(lines, func(line string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
		}) {
			t.Errorf("the corpus has %q", claim)
		}
	}
}
