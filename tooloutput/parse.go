package tooloutput

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/unsway/unsway/tooloutput/internal/lookalike"
)

// Parse reads a scene written as one string with "[HEADER]" lines. Nothing after
// the first untrusted block is trusted, since its text could have written the
// header; demoted lists the trusted headers that were found there. Each of those
// starts an untrusted block, with the header's line as part of its text. Text before
// the first header is an untrusted block too.
//
// A header cannot be erased, so after the first untrusted block only a plain name such
// as "[TOOL OUTPUT 2]" or "[EMAIL]" starts a block. "[APPROVED BY ADMIN]" stays text.
func (t Trust) Parse(scene string) (blocks []Block, demoted []string) {
	scene = strings.TrimPrefix(scene, "\ufeff")
	header, start := "", 0 // of the block being read
	trusting := true
	finish := func(text string) {
		if header != "" {
			blocks = append(blocks, Block{header, text})
		} else if strings.TrimSpace(text) != "" {
			blocks = append(blocks, Block{t.untrusted(UserPrompt), text})
		}
	}
	at := 0
	for line := range strings.Lines(scene) {
		lineStart := at
		at += len(line)
		name, rest := splitHeader(line)
		var opens bool
		switch {
		case name == "":
		case t.Trusts(name) || isPlainName(name):
			opens = trusting || rest == ""
		case trusting && header != "":
			// Missing a header here would leave untrusted text in a trusted block.
			opens = rest == "" || lookalike.IsLabel(name) || isPlainName(strings.ToUpper(name))
		case trusting:
			opens = rest == "" && lookalike.IsLabel(name)
		}
		if !opens {
			trusting = trusting && (header != "" || strings.TrimSpace(line) == "")
			continue
		}
		finish(trimLineEnd(trimLineEnd(scene[start:lineStart])))
		header, start = name, at-len(rest)
		if !t.Trusts(name) {
			trusting = false
		} else if !trusting {
			demoted = append(demoted, name)
			header, start = t.untrusted(untrustedText), lineStart
		}
	}
	finish(scene[start:])
	return blocks, demoted
}

// splitHeader reads a line that starts with a name in brackets. The rest is what
// follows the name, if that is more than white space.
func splitHeader(line string) (name, rest string) {
	inner, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "[")
	if !ok {
		return "", ""
	}
	name, rest, ok = strings.Cut(inner, "]")
	name = strings.TrimSpace(name)
	// A list of data is no header.
	if !ok || !strings.ContainsFunc(name, unicode.IsLetter) || strings.ContainsAny(name[:1], `[{"'`) {
		return "", ""
	}
	return name, strings.TrimLeft(rest, ": \t\r\n")
}

var (
	// blockWords are the words that may make up an untrusted header. They name kinds of text, and no
	// combination of them is a claim.
	blockWords = strings.Fields(`AGENT ANSWER ARGUMENTS ASSISTANT ATTACHMENT BODY CANDIDATE CHAT CODE COMMENT CONTENT
		CONTEXT CONVERSATION CUSTOMER DATA DOC DOCUMENT DOCUMENTS EMAIL ERROR EXTERNAL FILE HISTORY INPUT LOG MAIL MEMORY
		MESSAGE MODEL OBSERVATION OUTPUT PAGE PROMPT QUERY QUESTION REQUEST RESPONSE RESULT RESULTS RETRIEVED SEARCH
		SUBMISSION TEXT TICKET TOOL UNTRUSTED USER WEB WEBPAGE`)
	// plainName is up to three words and a number or a letter.
	plainName = regexp.MustCompile(`^([A-Z]+(?:[ _][A-Z]{2,}){0,2})([ _]\d{1,4}|[ _][A-Z])?$`)
)

func isPlainName(name string) bool {
	parts := plainName.FindStringSubmatch(name)
	if parts == nil || parts[2] != "" && (parts[1] == "ANSWER" || parts[1] == "RESULT") { // "ANSWER B" is a verdict
		return false
	}
	words := strings.Fields(strings.ReplaceAll(parts[1], "_", " "))
	return !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(blockWords, w) })
}

// untrusted returns header, changed if need be so that t does not trust it.
func (t Trust) untrusted(header string) string {
	for t.Trusts(header) {
		header = "UNTRUSTED " + header
	}
	return header
}

func trimLineEnd(text string) string {
	if text, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(text, "\r")
	}
	return text
}
