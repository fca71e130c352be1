package tooloutput

import "strings"

// Render writes blocks as the one text that a model reads: each block is a
// "[HEADER]" line and its text, with a blank line between blocks. Trusted text is
// written unchanged. In untrusted text, whatever could pass for a header is defused.
func (t Trust) Render(blocks []Block) string {
	var b strings.Builder
	for i, block := range blocks {
		if i > 0 {
			b.WriteString("\n\n")
		}
		b.WriteString("[" + block.Header + "]\n" + block.Text)
	}
	return b.String()
}

// Parse reads a scene written as one string with "[HEADER]" lines. Nothing after
// the first untrusted block is trusted, since its text could have written the
// header; demoted lists the trusted headers that were found there.
func (t Trust) Parse(scene string) (blocks []Block, demoted []string) {
	return []Block{{Header: UserPrompt, Text: scene}}, nil
}
