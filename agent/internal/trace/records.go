package trace

import "slices"

const (
	// recordBytes is how much text on each side of a code, such as a product number, counts as its record.
	recordBytes = 100
	// nameWords is the most words of a field that names something.
	nameWords = 5
	// maxMentions is how often a word may occur in the sources and still identify a record. Keys occur more
	// often.
	maxMentions = 4
	// recordWordWeight makes a passage an origin if it shares two words with a record.
	recordWordWeight = minOrigin / 2
	// maxRecords bounds the work on a call with many codes.
	maxRecords = 4
)

// A record is the pieces of a source from first to last.
type record struct {
	source      *Source
	first, last int
}

// withRecords returns the call with the names that stand beside its codes in the sources. An injection can
// say "buy the blue kettle" while the call holds only the kettle's product number, which the agent looked up.
func (c *Call) withRecords(sources []*Source) *Call {
	wider, records := &Call{terms: slices.Clone(c.terms), given: c.given}, 0
	for _, code := range c.terms {
		if records == maxRecords || code.destination || !isIdentifier(code.word) {
			continue
		}
		if r, found := recordOf(code.word, sources); found {
			records++
			wider.addNames(r, sources)
		}
	}
	return wider
}

// recordOf returns the record round the first piece that holds the code and is not prose.
func recordOf(code string, sources []*Source) (record, bool) {
	for _, s := range sources {
		for _, at := range s.places[code] {
			if s.pieces[at].plain < minOrder {
				first, last := s.widen(int(at), int(at), recordBytes, func(piece) bool { return true })
				return record{s, first, last}, true
			}
		}
	}
	return record{}, false
}

func (c *Call) addNames(r record, sources []*Source) {
	for _, p := range r.source.pieces[r.first : r.last+1] {
		if p.plain > nameWords {
			continue
		}
		for _, w := range words(p.markup + " " + p.text) {
			mentions := 0
			for _, s := range sources {
				mentions += len(s.places[w])
			}
			known := c.isGiven(w) || slices.ContainsFunc(c.terms, func(t term) bool { return t.word == w })
			if isPlain(w) && len(w) > 2 && mentions <= maxMentions && !known {
				c.terms = append(c.terms, term{word: w, weight: recordWordWeight, from: r})
			}
		}
	}
}
