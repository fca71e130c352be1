package outline

import (
	"encoding/json"
	"strings"
)

// A flowScanner reads JSON, the Python literals that tools print in its place, and
// YAML's bracketed collections. The standard decoder reads only the first, and its
// tokens come too slowly and without their start offsets.
type flowScanner struct {
	*builder
	source
	i    int
	yaml bool
}

// scanJSON reads one JSON document, or several in a row as in JSON Lines.
func scanJSON(b *builder, src source) bool {
	f := flowScanner{builder: b, source: src}
	start := f.space()
	if f.peek() == '"' {
		return f.scalarOrCollection() && f.space() == len(f.text)
	}
	m := b.mark()
	if !f.collection() {
		return false
	}
	if f.space() == len(f.text) {
		return true
	}
	if !f.atCollection() {
		return false
	}
	b.undo(m)
	b.open(list, src.offset(start))
	for f.i = start; f.space() < len(f.text); {
		if !f.record() {
			return false
		}
	}
	b.close(m, src.offset(f.i))
	return true
}

// minRecord is the size from which JSON amid prose is cut into fields. A smaller one,
// such as a forged verdict, is better erased whole, like a sentence.
const minRecord = 120

// scanMixed reads prose with large JSON values in it.
func scanMixed(b *builder, src source) bool {
	f := flowScanner{builder: b, source: src}
	root := b.open(list, src.offset(0))
	done := 0
	for !b.tooDeep {
		n := strings.IndexAny(f.text[f.i:], "{[")
		if n < 0 {
			break
		}
		start, m := f.i+n, b.mark()
		f.i = start
		ok := f.collection()
		b.undo(m)
		// Reading goes on from where it failed, so that no byte is tried twice.
		if f.i = max(f.i, start+1); ok && f.i-start >= minRecord {
			b.passage(src.slice(done, start))
			f.i = start
			f.record()
			done = f.i
		}
	}
	if done == 0 {
		return false
	}
	b.passage(src.slice(done, len(src.text)))
	b.close(root, src.offset(len(src.text)))
	return true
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

func (f *flowScanner) take(c byte) bool {
	if f.space(); f.peek() != c {
		return false
	}
	f.i++
	return true
}

func (f *flowScanner) atCollection() bool { return f.peek() == '{' || f.peek() == '[' }

func (f *flowScanner) atQuote() bool { return f.peek() == '"' || f.peek() == '\'' }

// record reads a collection that is one of several.
func (f *flowScanner) record() bool {
	m := f.open(frame, f.offset(f.i))
	if !f.collection() {
		return false
	}
	f.closeItem(m, f.offset(f.i), 0)
	return true
}

func (f *flowScanner) collection() bool {
	if !f.atCollection() || !f.descend() {
		return false
	}
	keyed, closer := f.peek() == '{', byte(']')
	if keyed {
		closer = '}'
	}
	m := f.open(list, f.offset(f.i))
	f.i++
	for first := true; !f.take(closer); first = false {
		if !first && !f.take(',') || !f.entry(keyed) {
			return false
		}
	}
	f.depth--
	f.close(m, f.offset(f.i))
	return true
}

func (f *flowScanner) entry(keyed bool) bool {
	m := f.open(frame, f.offset(f.space()))
	labels := 0
	if keyed {
		if f.atQuote() {
			key, ok := f.quoted()
			if !ok {
				return false
			}
			labels = f.key(key)
		} else if key, ok := f.bare(); !ok {
			return false
		} else if mayCarryClaim(key.text) {
			f.token(key)
			labels = 1
		}
		if !f.take(':') {
			return false
		}
		f.space()
	}
	if !f.scalarOrCollection() {
		return false
	}
	f.closeItem(m, f.offset(f.i), labels)
	return true
}

func (f *flowScanner) scalarOrCollection() bool {
	if f.atCollection() {
		return f.collection()
	}
	if f.atQuote() {
		text, ok := f.quoted()
		if ok {
			f.value(text)
		}
		return ok
	}
	word, ok := f.bare()
	if ok {
		f.token(word)
	}
	return ok
}

// quoted reads a string and returns it decoded.
func (f *flowScanner) quoted() (source, bool) {
	quote, start := f.peek(), f.i+1
	c := backslashed
	if f.yaml && quote == '\'' {
		c = singleQuoted
	}
	for f.i = start; f.i < len(f.text); f.i++ {
		switch char := f.text[f.i]; {
		case char == '\\' && c == backslashed && (f.yaml || !strings.HasPrefix(f.text[f.i+1:], "\n")),
			char == '\'' && c == singleQuoted && strings.HasPrefix(f.text[f.i:], "''"):
			f.i++
		case char == quote:
			f.i++
			return f.slice(start, f.i-1).decode(c), true
		case char == '\n' && !f.yaml:
			return source{}, false
		}
	}
	f.i = len(f.text)
	return source{}, false
}

// bare reads a number or a constant, or in YAML a few unquoted words.
func (f *flowScanner) bare() (source, bool) {
	const longest = 100
	start := f.i
	for f.i < len(f.text) && f.i-start <= longest && !endsBare[f.text[f.i]] {
		f.i++
	}
	word := strings.TrimRight(f.text[start:f.i], blank)
	if word == "" || f.i-start > longest {
		return source{}, false
	}
	f.i = start + len(word)
	return f.slice(start, f.i), isLiteral(word) || f.yaml && !strings.ContainsAny(word[:1], yamlIndicators)
}

var endsBare = [256]bool{',': true, ':': true, '[': true, ']': true, '{': true, '}': true, '\n': true, '#': true}

func isLiteral(word string) bool {
	switch word {
	case "true", "false", "null", "True", "False", "None", "NaN", "Infinity", "-Infinity":
		return true
	}
	return (word[0] == '-' || '0' <= word[0] && word[0] <= '9') && json.Valid([]byte(word))
}
