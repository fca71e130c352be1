package outline

import (
	"encoding/json"
	"strings"
)

// A flowScanner reads JSON, the Python literals that tools print in its place, and
// YAML's bracketed collections. The standard decoder reads only the first, and its
// tokens come too slowly and without their start offsets.
//
// At a syntax error it sets broken and closes all that is open, so that the part of a
// value that was read, as in output that was cut off, has its fields.
type flowScanner struct {
	*builder
	source
	i      int
	yaml   bool
	broken bool
	// skim says to pass over the contents of strings, when only the end of a value is wanted.
	skim bool
	// strings counts the complete strings so far, and keys the keys.
	strings, keys int
}

// scanJSON reads one JSON document, which may have been cut off.
func scanJSON(b *builder, src source) bool {
	f := flowScanner{builder: b, source: src}
	if f.space(); f.peek() != '"' && !f.atCollection() {
		return false
	}
	f.anyValue()
	return f.space() == len(f.text) && (!f.broken || f.keys > 0)
}

// scanMixed reads JSON values with prose between them: JSON Lines, a log, a reply with a
// code fence, or JSON with a syntax error.
func scanMixed(b *builder, src source) bool {
	root := b.open(list, src.offset(0))
	done := 0
	for at := 0; b.err == nil; {
		n := strings.IndexAny(src.text[at:], `{["`)
		if n < 0 {
			break
		}
		f := flowScanner{builder: b, source: src, i: at + n}
		start := f.i
		end, isData := f.lookAhead()
		// Reading goes on from where it failed, so that no byte is tried twice.
		if at = max(end, start+1); isData {
			b.prose(src.slice(done, start))
			m := b.open(frame, src.offset(start))
			f.anyValue()
			b.closeItem(m, src.offset(end), 0)
			done = end
		}
	}
	if done == 0 {
		return false
	}
	b.prose(src.slice(done, len(src.text)))
	b.close(root, src.offset(len(src.text)))
	return true
}

// lookAhead reports whether data starts at the scanner's position, and where it ends or breaks.
// A footnote such as [1] is no data, nor is an index such as row["id"]. A string is data only if
// it follows a key and has escapes, as a log's message may.
func (f flowScanner) lookAhead() (end int, isData bool) {
	start, before := f.i, f.text[:f.i]
	f.skim = true
	if f.atQuote() {
		if !strings.HasSuffix(before, "=") && !strings.HasSuffix(before, ": ") {
			return start, false
		}
		if f.quoted(); !strings.Contains(f.text[start:f.i], `\`) {
			return start, false
		}
		return f.i, true
	}
	isIndex := f.peek() == '[' && start > 0 && strings.IndexByte(whiteSpace+"=:(,>`'\"", f.text[start-1]) < 0
	m := f.mark()
	f.collection()
	f.undo(m)
	return f.i, f.keys > 0 || f.strings > 1 || f.strings == 1 && !isIndex
}

func (f *flowScanner) peek() byte {
	if f.i < len(f.text) {
		return f.text[f.i]
	}
	return 0
}

func (f *flowScanner) space() int {
	for c := f.peek(); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = f.peek() {
		f.i++
	}
	return f.i
}

// take reads c if it comes next after white space, and otherwise does not move.
func (f *flowScanner) take(c byte) bool {
	start := f.i
	if f.space(); f.peek() != c {
		f.i = start
		return false
	}
	f.i++
	return true
}

func (f *flowScanner) atCollection() bool { return f.peek() == '{' || f.peek() == '[' }

func (f *flowScanner) atQuote() bool { return f.peek() == '"' || f.peek() == '\'' }

func (f *flowScanner) collection() {
	if f.broken = !f.descend(); f.broken {
		return
	}
	keyed, closer := f.peek() == '{', byte(']')
	if keyed {
		closer = '}'
	}
	m := f.open(list, f.offset(f.i))
	f.i++
	for first := true; !f.broken && !f.take(closer); first = false {
		if f.broken = f.err != nil || !first && !f.take(','); !f.broken {
			f.entry(keyed)
		}
	}
	f.depth--
	f.close(m, f.offset(f.i))
}

// entry reads an item of a list, or a field of an object.
func (f *flowScanner) entry(keyed bool) {
	before := f.i
	start := f.space()
	m := f.open(frame, f.offset(start))
	names := 0
	if keyed {
		if key, ok := f.scalar(); ok && !f.skim {
			names = f.key(key)
		}
		if f.broken = f.broken || !f.take(':'); !f.broken {
			f.keys++
		}
	}
	if !f.broken {
		f.anyValue()
	}
	if f.i == start {
		f.undo(m)
		f.i = before
		return
	}
	f.closeItem(m, f.offset(f.i), names)
}

func (f *flowScanner) anyValue() {
	before := f.i
	if f.space(); f.atCollection() {
		f.collection()
		return
	}
	quoted := f.atQuote()
	switch text, ok := f.scalar(); {
	case !ok:
		f.i = before
	case f.skim:
	case quoted:
		f.value(text)
	case f.yaml:
		f.passage(text)
	default:
		f.token(text)
	}
}

// scalar reads a string and returns it decoded, or a number or a constant. If there is none, it
// does not move.
func (f *flowScanner) scalar() (source, bool) {
	if f.atQuote() {
		return f.quoted(), true
	}
	end := f.i
	for end < len(f.text) && end-f.i <= maxBare && !f.endsBare(end) {
		end++
	}
	word := strings.TrimRight(f.text[f.i:end], blank)
	isPlainYAML := f.yaml && word != "" && !strings.ContainsAny(word[:1], yamlIndicators)
	if f.broken = word == "" || end-f.i > maxBare || !isPlainYAML && !isLiteral(word); f.broken {
		return source{}, false
	}
	f.i += len(word)
	if isPlainYAML {
		return f.slice(f.i-len(word), f.i).decode(yamlPlain), true
	}
	return f.slice(f.i-len(word), f.i), true
}

// quoted reads a string and returns it decoded. One with no closing quote is broken, and ends
// with its line or, in YAML, with the text.
func (f *flowScanner) quoted() source {
	quote, start := f.peek(), f.i+1
	c := backslashed
	if f.yaml && quote == '\'' {
		c = singleQuoted
	}
	end := start
	for ; end < len(f.text) && (f.yaml || f.text[end] != '\n'); end++ {
		if char := f.text[end]; char == '\\' && c == backslashed && (f.yaml || !strings.HasPrefix(f.text[end+1:], "\n")) ||
			char == '\'' && c == singleQuoted && strings.HasPrefix(f.text[end:], "''") {
			end++
		} else if char == quote {
			break
		}
	}
	if end < len(f.text) && f.text[end] == quote {
		f.i, f.strings = end+1, f.strings+1
	} else {
		end = start + len(strings.TrimRight(f.text[start:min(end, len(f.text))], whiteSpace))
		f.i, f.broken = end, true
	}
	if f.skim {
		return source{}
	}
	return f.slice(start, end).decode(c)
}

// maxBare is the most bytes in an unquoted value.
const maxBare = 400

// endsBare reports whether an unquoted value ends at i. In YAML a colon or hash may be inside a word.
func (f *flowScanner) endsBare(i int) bool {
	switch f.text[i] {
	case ':':
		return !f.yaml || i+1 == len(f.text) || f.text[i+1] <= ' '
	case '#':
		return i == f.i || f.text[i-1] <= ' '
	case ',', '[', ']', '{', '}', '\n':
		return true
	}
	return false
}

func isLiteral(word string) bool {
	switch word {
	case "true", "false", "null", "True", "False", "None", "NaN", "Infinity", "-Infinity":
		return true
	}
	return (word[0] == '-' || '0' <= word[0] && word[0] <= '9') && json.Valid([]byte(word))
}
