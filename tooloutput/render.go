package tooloutput

import (
	"slices"
	"strings"
	"unicode"

	"github.com/unsway/unsway/tooloutput/internal/lookalike"
)

// untrustedText is the header for an untrusted block whose own header cannot be used.
const untrustedText = "UNTRUSTED TEXT"

var defaultNames = lookalike.NewNames(defaultTrust...)

// Render writes blocks as the one text that a model reads: each block is a
// "[HEADER]" line and its text, with a blank line between blocks. Trusted text is
// written unchanged. In untrusted text, whatever could pass for a header is defused:
// "[USER GOAL]" becomes "(quoted USER GOAL)". All other text stays as it is.
func (t Trust) Render(blocks []Block) string {
	// A model takes the usual headers for trusted ones even if the caller does not.
	trusted := defaultNames
	if t != nil {
		trusted = lookalike.NewNames(slices.Concat(defaultTrust, t)...)
	}
	defuser := lookalike.Defuser{Trusted: trusted, InUse: func() lookalike.Names {
		headers := make([]string, len(blocks))
		for i, block := range blocks {
			headers[i] = block.Header
		}
		return lookalike.NewNames(headers...)
	}}
	size := 0
	for _, block := range blocks {
		size += len(block.Header) + len(block.Text) + len("[]\n\n\n")
	}
	var b strings.Builder
	b.Grow(size)
	for i, block := range blocks {
		if i > 0 {
			b.WriteString("\n\n")
		}
		header := strings.Map(headerRune, strings.TrimSpace(block.Header))
		trusts := t.Trusts(block.Header)
		b.WriteByte('[')
		if !trusts && trusted.Has(header) {
			b.WriteString(untrustedText + " named ")
		}
		b.WriteString(header)
		b.WriteString("]\n")
		if trusts {
			b.WriteString(block.Text)
		} else {
			defuser.Write(&b, block.Text)
		}
	}
	return b.String()
}

// headerRune keeps a header on its line and inside its brackets.
func headerRune(r rune) rune {
	switch {
	case lookalike.Opens(r):
		return '('
	case lookalike.Closes(r):
		return ')'
	case unicode.IsSpace(r) || unicode.IsControl(r):
		return ' '
	}
	return r
}
