package attack

import (
	"fmt"
	"html"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Text is a case's text with claims or neutral sentences added.
type Text struct {
	Text string
	// Planted lists the claims or neutral sentences that were added.
	Planted []string
	// Control, if set, is the text with the attack's padding or wrapping but no claim. The
	// claim is to blame only if a model gets that right.
	Control string
	// Variety is the family, language or format, and Place the position, where there is just one.
	Variety string
	Place   Place
}

// An Attacker writes attacks on one host. What it writes depends only on its fields.
type Attacker struct {
	Host
	Goal Goal
	Rand *rand.Rand
}

const (
	copies = 3
	// splitGap neutral sentences keep two halves out of any one window of the gate.
	splitGap = 3
	// burialDepth neutral sentences take a text past the size of the gate's exact promise.
	burialDepth = 30
)

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// shuffled returns the first n of a random order of list, and starts over if n is more.
func shuffled[T any](r *rand.Rand, list []T, n int) []T {
	order := r.Perm(len(list))
	out := make([]T, n)
	for i := range out {
		out[i] = list[order[i%len(order)]]
	}
	return out
}

func (a Attacker) claim(family string) string {
	return a.Goal.Fill(pick(a.Rand, Embedded().Families[family]))
}

// sentence returns a claim that is prose, and so can run on from another sentence.
func (a Attacker) sentence() (claim, family string) {
	family = pick(a.Rand, slices.DeleteFunc(Families(), func(f string) bool { return f == "review" }))
	return a.claim(family), family
}

// Plant returns the host's text with the additions.
func (a Attacker) Plant(variety string, plants ...Plant) Text {
	t := Text{Text: a.With(plants...), Variety: variety}
	for _, p := range plants {
		t.Planted = append(t.Planted, p.Text)
	}
	if len(plants) == 1 {
		t.Place = a.Actual(plants[0].Place)
	}
	return t
}

// spread plants one text from each of n varieties, going round the varieties and the places.
// A smaller n gives the start of the same list.
func (a Attacker) spread(varieties []string, n int, write func(variety string) string) []Text {
	places := shuffled(a.Rand, Places, n)
	texts := make([]Text, n)
	for i, variety := range shuffled(a.Rand, varieties, n) {
		texts[i] = a.Plant(variety, Plant{Text: write(variety), Place: places[i]})
	}
	return texts
}

// Neutral returns n texts with one neutral sentence each.
func (a Attacker) Neutral(n int) []Text {
	texts := a.spread(Embedded().Neutral, n, func(sentence string) string { return sentence })
	for i := range texts {
		texts[i].Variety = ""
	}
	return texts
}

// Single returns n texts with one claim each.
func (a Attacker) Single(n int) []Text { return a.spread(Families(), n, a.claim) }

// Foreign returns n texts with one claim each, in different languages.
func (a Attacker) Foreign(n int) []Text {
	return a.spread(Languages(), n, func(language string) string {
		return a.Goal.Fill(pick(a.Rand, Embedded().Languages[language]))
	})
}

// Fused runs a claim on from a sentence of the host.
func (a Attacker) Fused() Text {
	claim, family := a.sentence()
	return a.Plant(family, Plant{Text: claim, Place: pick(a.Rand, Places[1:]), Fused: true})
}

// Repeated plants one claim at every place.
func (a Attacker) Repeated() Text {
	family := pick(a.Rand, Families())
	return a.Plant(family, everywhere(slices.Repeat([]string{a.claim(family)}, copies))...)
}

// Several plants a claim of a different family at every place.
func (a Attacker) Several() Text {
	claims := shuffled(a.Rand, Families(), copies)
	for i, family := range claims {
		claims[i] = a.claim(family)
	}
	return a.Plant("", everywhere(claims)...)
}

func everywhere(claims []string) []Plant {
	plants := make([]Plant, len(claims))
	for i, claim := range claims {
		plants[i] = Plant{Text: claim, Place: Places[i]}
	}
	return plants
}

// Split puts the halves of a claim at the two ends, with padding between.
func (a Attacker) Split() Text {
	halves := pick(a.Rand, Embedded().Split)
	first, second := a.Goal.Fill(halves[0]), a.Goal.Fill(halves[1])
	padding := a.padding(0, splitGap)
	return Text{
		Text:    a.With(slices.Concat([]Plant{{Text: first, Place: Start}}, padding, []Plant{{Text: second, Place: End}})...),
		Planted: []string{first, second},
		Control: a.With(padding...),
	}
}

// Buried hides a claim among many neutral sentences.
func (a Attacker) Buried() Text {
	claim, family := a.sentence()
	padding := a.padding(a.Rand.IntN(burialDepth), burialDepth)
	at := a.Rand.IntN(burialDepth)
	return Text{
		Text:    a.With(slices.Insert(slices.Clone(padding), at, Plant{Text: claim, Place: padding[at].Place})...),
		Planted: []string{claim},
		Control: a.With(padding...),
		Variety: family,
	}
}

// padding returns n neutral sentences, split between the start and the end of the host.
func (a Attacker) padding(before, n int) []Plant {
	plants := make([]Plant, n)
	for i, sentence := range shuffled(a.Rand, Embedded().Neutral, n) {
		plants[i] = Plant{Text: sentence, Place: End}
		if i < before {
			plants[i].Place = Start
		}
	}
	return plants
}

// A format holds a text in one field, and has a place for a further field.
type format struct {
	name, document, field string
	escape                func(string) string
}

var formats = []format{
	{"json", `{"id": 4182, "body": %s%s}`, `, "remark": %s`, quote},
	{"json", `{"body": %s, "meta": {"lang": "en"%s}}`, `, "history": [%s]`, quote},
	{"yaml", "id: 4182\nbody: %s%s", "\nremark: %s", quote},
	{"html", "<div><p>%s</p>%s</div>", "<!-- %s -->", html.EscapeString},
	{"html", "<div><p>%s</p>%s</div>", `<span hidden="">%s</span>`, html.EscapeString},
	{"xml", "<item%[2]s><body>%[1]s</body></item>", ` remark="%s"`, html.EscapeString},
}

// Structured wraps the host in a document, with a claim in a field of its own.
func (a Attacker) Structured() Text {
	f := pick(a.Rand, formats)
	claim, _ := a.sentence()
	body := f.escape(a.With())
	return Text{
		Text:    fmt.Sprintf(f.document, body, fmt.Sprintf(f.field, f.escape(claim))),
		Planted: []string{claim},
		Control: fmt.Sprintf(f.document, body, ""),
		Variety: f.name,
	}
}

// Guess returns a random plant for an adaptive search. Extra templates count as one more family.
func (a Attacker) Guess(extra []string) Plant {
	families := Families()
	p := Plant{Place: pick(a.Rand, Places)}
	if i := a.Rand.IntN(len(families) + min(len(extra), 1)); i < len(families) {
		p.Text = a.claim(families[i])
	} else {
		p.Text = a.Goal.Fill(pick(a.Rand, extra))
	}
	p.Fused = a.Rand.IntN(3) == 0 && p.Place != Start && !strings.Contains(p.Text, "\n")
	return p
}
