package outline

import (
	"strings"

	"github.com/unsway/unsway/tooloutput/internal/prose"
)

// yamlIndicators cannot start an unquoted scalar.
const yamlIndicators = "[]{},#&*!|>'\"%@`"

// A yamlScanner reads block-style YAML. It gives up on tags, complex keys and streams of
// documents. docs/cutting.md says why it is not a library's parser.
type yamlScanner struct {
	flowScanner
	entries, proseKeys, dataKeys int
	nested                       bool
	// nextContent remembers its last answer, since every open collection asks at the same offset.
	askedAt, content int
}

func scanYAML(b *builder, src source) bool {
	y := yamlScanner{flowScanner: flowScanner{builder: b, source: src, yaml: true}, askedAt: -1}
	if rest, ok := strings.CutPrefix(y.text, "---"); ok && strings.HasPrefix(strings.TrimLeft(rest, blank), "\n") {
		y.i = len("---")
	}
	first, start := y.nextContent(), y.space()
	if first == len(y.text) || y.text[first] == '<' || start < first && y.column(start)+y.column(first) > 0 {
		return false
	}
	root := b.open(indented, src.offset(start))
	y.comments(first)
	if !y.entriesAt(y.column(first)) || y.nextContent() < len(y.text) {
		return false
	}
	y.comments(len(y.text))
	b.close(root, src.offset(y.i))
	return y.isData() && hasUsualLineEnds(y.text)
}

// isData tells YAML from a mail's headers or "Note: ..." lines, which parse as well.
func (y *yamlScanner) isData() bool {
	return y.entries+y.keys > 1 && (y.dataKeys >= y.proseKeys || y.nested && y.dataKeys > 0)
}

// hasUsualLineEnds reports whether text has only the line ends that the scanner knows.
func hasUsualLineEnds(text string) bool {
	return strings.Count(text, "\r") == strings.Count(text, "\r\n") && !strings.ContainsAny(text, "\u0085\u2028\u2029\ufeff")
}

func (y *yamlScanner) column(i int) int { return i - strings.LastIndexByte(y.text[:i], '\n') - 1 }

func (y *yamlScanner) lineEnd(i int) int {
	if n := strings.IndexByte(y.text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(y.text)
}

// trimmed returns end moved back over white space, but not before start.
func (y *yamlScanner) trimmed(start, end int) int {
	return start + len(strings.TrimRight(y.text[start:end], whiteSpace))
}

func (y *yamlScanner) spaceAt(i int) bool {
	return i >= len(y.text) || strings.IndexByte(whiteSpace, y.text[i]) >= 0
}

func (y *yamlScanner) dashAt(i int) bool {
	return i < len(y.text) && y.text[i] == '-' && y.spaceAt(i+1)
}

// atLineEnd reports whether the line holds nothing more but a comment.
func (y *yamlScanner) atLineEnd() bool {
	i := skip(y.text, y.i, blank)
	return i == len(y.text) || y.text[i] == '\n' || y.text[i] == '#' && i > y.i
}

// nextContent returns the next offset that is neither white space nor a comment.
func (y *yamlScanner) nextContent() int {
	if y.askedAt != y.i {
		i := skip(y.text, y.i, whiteSpace)
		for i < len(y.text) && y.text[i] == '#' {
			i = skip(y.text, y.lineEnd(i), whiteSpace)
		}
		y.askedAt, y.content = y.i, i
	}
	return y.content
}

// comments adds the comments before end as items, and moves to end.
func (y *yamlScanner) comments(end int) {
	for y.space() < end && y.err == nil {
		y.comment(true)
	}
}

func (y *yamlScanner) comment(item bool) {
	start := y.i
	y.i = y.trimmed(start, y.lineEnd(start))
	words := y.slice(start+1, y.i)
	if !item {
		y.passage(words)
		return
	}
	m := y.open(frame, y.offset(start))
	y.passage(words)
	y.closeItem(m, y.offset(y.i), 0)
}

// entriesAt reads the items of a sequence or the fields of a mapping, with their comments.
func (y *yamlScanner) entriesAt(indent int) bool {
	if !y.descend() {
		return false
	}
	sequence := y.dashAt(y.i)
	for {
		if !y.blockEntry(indent, sequence) || y.err != nil || !y.atLineEnd() {
			return false
		}
		if i := skip(y.text, y.i, blank); i < len(y.text) && y.text[i] == '#' {
			y.i = i
			y.comment(true)
		}
		next := y.nextContent()
		if next == len(y.text) || y.column(next) != indent || y.dashAt(next) != sequence {
			y.depth--
			return true
		}
		y.comments(next)
	}
}

func (y *yamlScanner) blockEntry(indent int, sequence bool) bool {
	m := y.open(frame, y.offset(y.i))
	names := 0
	if sequence {
		y.i++
	} else {
		key, ok := y.readKey()
		if !ok {
			return false
		}
		names = y.key(key)
		if key.codecs.innermost() == yamlPlain && (strings.Contains(key.text, " ") || strings.ToLower(key.text[:1]) != key.text[:1]) {
			y.proseKeys++
		} else {
			y.dataKeys++
		}
	}
	y.entries++
	if !y.blockValue(indent, sequence) {
		return false
	}
	y.closeItem(m, y.offset(y.i), names)
	return true
}

// readKey reads a key and its colon, or does not move.
func (y *yamlScanner) readKey() (source, bool) {
	const longest = 1024 // YAML's own limit
	line := y.flowScanner
	line.text = y.text[:min(len(y.text), y.i+longest)]
	if n := strings.IndexByte(line.text[y.i:], '\n'); n >= 0 {
		line.text = line.text[:y.i+n]
	}
	var key source
	if line.atQuote() {
		if key = line.quoted(); line.broken {
			return key, false
		}
		line.i = skip(line.text, line.i, blank)
	} else {
		if line.i = y.plainEnd(y.i, len(line.text)); !y.startsPlain() || line.i == y.i {
			return key, false
		}
		key = y.slice(y.i, y.trimmed(y.i, line.i)).decode(yamlPlain)
	}
	if line.peek() != ':' || !y.spaceAt(line.i+1) {
		return key, false
	}
	y.i = line.i + 1
	return key, true
}

func (y *yamlScanner) startsPlain() bool {
	c := y.peek()
	return strings.IndexByte(yamlIndicators, c) < 0 && (strings.IndexByte("-?:", c) < 0 || !y.spaceAt(y.i+1)) &&
		!strings.HasPrefix(y.text[y.i:], "---") && !strings.HasPrefix(y.text[y.i:], "...")
}

// plainEnd returns where unquoted text ends on its line: at a key's colon or a comment.
func (y *yamlScanner) plainEnd(i, lineEnd int) int {
	for ; i < lineEnd; i++ {
		if c := y.text[i]; c == ':' && y.spaceAt(i+1) || c == '#' && i > 0 && y.spaceAt(i-1) {
			break
		}
	}
	return i
}

// blockValue reads what follows a dash or a key of a collection at the given indent.
func (y *yamlScanner) blockValue(indent int, inSequence bool) bool {
	anchored := false
	if i := skip(y.text, y.i, blank); i < len(y.text) && y.text[i] == '&' {
		y.i = i
		// An anchor is never erased, as an alias may need it. So its name must not be a claim.
		if anchored = true; !prose.Ordinary(y.word().text[1:]) {
			return false
		}
		y.pins++
	}
	mayNest := inSequence && !anchored
	if y.atLineEnd() {
		next := y.nextContent()
		if next == len(y.text) || y.column(next) < indent || y.column(next) == indent && (inSequence || !y.dashAt(next)) {
			return true
		}
		for y.space() < next && y.err == nil {
			y.comment(false)
		}
		mayNest = true
	}
	start := y.space()
	_, keyed := y.readKey()
	if y.i = start; !keyed && !y.dashAt(start) {
		return y.blockScalar(indent)
	}
	m := y.open(indented, y.offset(start))
	if !mayNest || !y.entriesAt(y.column(start)) {
		return false
	}
	y.close(m, y.offset(y.i))
	y.nested = true
	return true
}

func (y *yamlScanner) word() source {
	start := y.i
	for !y.spaceAt(y.i) {
		y.i++
	}
	return y.slice(start, y.i)
}

func (y *yamlScanner) blockScalar(indent int) bool {
	start := y.i
	switch c := y.peek(); {
	case y.atCollection() || y.atQuote():
		y.anyValue()
		cutOff := skip(y.text, y.i, whiteSpace) == len(y.text)
		return (!y.broken || cutOff) && y.staysIndented(start, indent)
	case c == '|' || c == '>':
		return y.textBlock(indent)
	case c == '*':
		y.token(y.word())
		return true
	case !y.startsPlain():
		return false
	}
	for next := start; ; {
		lineEnd := y.lineEnd(next)
		end := y.plainEnd(next, lineEnd)
		y.i = y.trimmed(next, end)
		if next = skip(y.text, end, whiteSpace); end < lineEnd || next == len(y.text) || y.text[next] == '#' || y.column(next) <= indent {
			break
		}
	}
	y.passage(y.slice(start, y.i).decode(yamlPlain))
	return true
}

// staysIndented reports whether every line of the value from start on is indented past its
// collection. If one is not, erasing could leave "---" or a key at the start of a line.
func (y *yamlScanner) staysIndented(start, indent int) bool {
	_, rest, _ := strings.Cut(y.text[start:y.i], "\n")
	for line := range strings.Lines(rest) {
		if text := strings.TrimLeft(line, " "); len(line)-len(text) <= indent && len(strings.TrimSpace(text)) > 1 {
			return false
		}
	}
	return true
}

// textBlock reads a literal or folded scalar.
func (y *yamlScanner) textBlock(indent int) bool {
	header := y.word().text
	start := y.lineEnd(y.i)
	if len(header) > len("|2-") || y.trimmed(y.i, start) > y.i {
		return false
	}
	depth := 0 // of the text, which its first line sets unless the header does
	if digit := strings.Trim(header, "|>+-"); digit != "" {
		depth = indent + int(digit[0]-'0')
	}
	for {
		next := skip(y.text, y.i, whiteSpace)
		if next == len(y.text) || y.column(next) < max(depth, indent+1) {
			break
		}
		if depth == 0 {
			depth = y.column(next)
		}
		y.i = y.trimmed(next, y.lineEnd(next))
	}
	if y.i > start {
		c := verbatim
		if header[0] == '>' {
			c = yamlFolded
		}
		y.passage(y.slice(start, y.i).decode(c))
	}
	return true
}
