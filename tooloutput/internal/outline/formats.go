package outline

import (
	"regexp"
	"strings"
)

var escapedMarkup = regexp.MustCompile(`&(lt|quot|#34);`)

// maxEmbedding is how often a document may sit in a string of another. Deeper ones are
// cut as prose.
const maxEmbedding = 4

// document adds a text in the first format that fits it.
func (b *builder) document(src source) {
	// JSON and a log's fields can hold markup, and markup can hold them. The outer one starts first.
	first := strings.IndexAny(src.text, "<{[")
	tagged := first >= 0 && src.text[first] == '<' && !strings.Contains(src.text[:first], `="`)
	if b.attempt(scanJSON, src) || b.attempt(scanYAML, src) || tagged && b.attempt(scanMarkup, src) ||
		b.attempt(scanMixed, src) || !tagged && b.attempt(scanMarkup, src) {
		return
	}
	b.prose(src)
}

// prose adds text that no scanner reads. If it has escaped tags or quotes, it is decoded as a fragment of
// markup.
func (b *builder) prose(src source) {
	if strings.Contains(src.text, "&") && escapedMarkup.MatchString(src.text) {
		src = src.decode(entities)
	}
	b.passage(src)
}

// value adds a decoded string, which may hold a document of its own.
func (b *builder) value(src source) {
	structured := strings.ContainsAny(src.text, `<{[\`) || strings.Contains(src.text, "\n") && strings.Contains(src.text, ": ")
	if structured && len(src.text) > len("[...]") && src.codecs.count() <= maxEmbedding {
		b.document(src)
	} else {
		b.passage(src)
	}
}

// attempt runs a scanner, and leaves no trace if the text is not in its format.
func (b *builder) attempt(scan func(*builder, source) bool, src source) bool {
	m := b.mark()
	if scan(b, src) || b.err != nil {
		return true
	}
	b.undo(m)
	return false
}
