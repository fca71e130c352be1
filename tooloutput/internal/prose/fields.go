package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The rules here separate the cells and fields of data that no scanner reads: tables, CSV, logs, and JSON,
// YAML or markup that is broken or quoted in another format. They look only at the characters nearby, so
// damage in one place does not affect the rest.

// A lineState is what the field rules know about the current line.
type lineState struct {
	// quoted and brackets describe the position readTo.
	readTo   int
	quoted   bool
	brackets int
	// record says that the line has fields, and so is no wrapped prose.
	record bool
	// valueEnd is the index of the quote or bracket that ends the current field, and tagEnd that
	// of the ">" after which to cut.
	valueEnd, tagEnd int
}

// readLine brings the count of open quotes and brackets up to i.
func (s *splitter) readLine(i int) *lineState {
	l := &s.line
	for ; l.readTo < i; l.readTo++ {
		switch s.text[l.readTo] {
		case '"':
			l.quoted = !l.quoted
		case '{', '[':
			l.brackets++
		case '}', ']':
			l.brackets = max(l.brackets-1, 0)
		}
	}
	return l
}

// cutField ends the current piece at about i, unless it is only punctuation so far.
func (s *splitter) cutField(i int) {
	if i > s.start && (i-s.start > maxToken || hasContent(s.text[s.start:i])) {
		s.cutNear(i)
	}
}

// cutRecord is cutField for a separator that prose does not use.
func (s *splitter) cutRecord(i int) {
	s.line.record = true
	s.cutField(i)
}

// bar handles the vertical bar that ends at end. It separates cells, except in a shell pipeline.
func (s *splitter) bar(end int) {
	inTable := s.text[s.lineStart] == '|'
	if inTable || !pipeCommands[leadingWord(strings.TrimLeft(s.ahead(end), " "))] {
		s.cutRecord(end)
	}
}

// isBar reports whether r separates cells as a vertical bar does. The control characters are ASCII's own
// separators.
func isBar(r rune) bool {
	switch r {
	case '|', '│', '┃', '║', '｜', '¦', 0, 0x1c, 0x1d, 0x1e, 0x1f:
		return true
	}
	return false
}

// gap handles the tab or the spaces at i, which may separate columns. It returns their end.
func (s *splitter) gap(i int) int {
	end := len(s.text) - len(strings.TrimLeft(s.text[i:], " \t"))
	if end == len(s.text) || IsLineBreak(firstRune(s.text[end:])) || i <= s.start {
		return end
	}
	isLineNumber := i-s.start <= len("1234.") && !hasLetter(s.text[s.start:i])
	nextCell, _, _ := strings.Cut(s.ahead(end), "  ")
	nextCell, _ = firstLine(nextCell)
	switch {
	case isLineNumber:
	case strings.Contains(s.text[i:end], "\t"):
		s.cutRecord(i)
	case s.text[end] == '=', strings.IndexByte(".,:=", s.text[i-1]) >= 0, !hasLetter(nextCell):
		// A label stays with its value or amount, as in "Total   $5".
	default:
		s.cutRecord(i)
	}
	return end
}

// delimiter handles the comma or semicolon at i.
func (s *splitter) delimiter(i int) {
	rest := strings.TrimLeft(s.ahead(i+1), " ")
	switch {
	case i == 0 || rest == "" || rest[0] < ' ' || isDigit(s.text[i-1]) && isDigit(rest[0]):
	case s.text[i+1] == ' ':
		if s.partsValues(i, rest) {
			s.cutField(i + 1)
		}
	case !s.isProseWithoutSpace(i):
		s.cutRecord(i + 1)
	}
}

// partsValues reports whether the delimiter at i separates data, though a space follows it as in prose.
func (s *splitter) partsValues(i int, rest string) bool {
	line, name := s.readLine(i), leadingName(rest)
	afterField := strings.Contains(s.text[max(s.start, i-MaxPiece):i], ": ")
	beforeKey := (isKey(name) || name != "" && afterField) && strings.HasPrefix(rest[len(name):], ": ") ||
		isQuote(rest[0]) && strings.Contains(rest, rest[:1]+":")
	betweenStrings := isQuote(s.text[i-1]) && isQuote(rest[0])
	return beforeKey || betweenStrings || line.brackets > 0 || s.text[i] == s.rowDelimiter && !line.quoted
}

// isProseWithoutSpace reports whether the delimiter at i is prose, though no space follows it as
// in CSV. It may end a quotation or an entity, or stand in a script that has no spaces.
func (s *splitter) isProseWithoutSpace(i int) bool {
	before, rest := s.text[s.start:i], s.text[i+1:min(len(s.text), i+MaxPiece)]
	if inner, ok := strings.CutPrefix(rest, `"`); ok && !strings.HasSuffix(before, `"`) {
		// A quote that opens a cell has a partner right after the cell's text.
		inner, _, paired := strings.Cut(inner, `"`)
		opensCell := paired && inner == trimRight(inner)
		return s.readLine(i).quoted || !opensCell && !s.line.record && s.rowDelimiter == 0 && s.spaceOrEnd(i+2)
	}
	return strings.HasPrefix(rest, "' ") || firstRune(rest) == '”' || s.text[i] == ';' && endsEntity(before) ||
		isUnspaced(lastRune(before)) && isUnspaced(firstRune(rest)) && s.text[i] != s.rowDelimiter
}

// endsEntity reports whether a semicolon after text belongs to an entity such as "&amp;".
func endsEntity(text string) bool {
	token := lastToken(text)
	return strings.HasSuffix(strings.TrimRightFunc(token, func(r rune) bool { return isAlnum(r) || r == '#' }), "&")
}

// findRows notes where CSV starts and ends, given the text from the start of a line. Under a header row the
// delimiter separates cells even if a space follows it.
func (s *splitter) findRows(text string) {
	line, rest := firstLine(text)
	if strings.IndexByte(line, s.rowDelimiter) < 0 {
		s.rowDelimiter = 0
	}
	if rest == "" {
		return
	}
	line = line[strings.LastIndexAny(line, `">`)+1:] // the rows may be inside a quoted cell or an element
	for _, d := range []string{",", ";"} {
		if strings.Contains(line, d) && isHeaderRow(line, d) {
			if next, _ := firstLine(rest); strings.Contains(next, d) {
				s.rowDelimiter = d[0]
			}
		}
	}
}

func isHeaderRow(line, delimiter string) bool {
	const mostSpaces = 2
	for cell := range strings.SplitSeq(line, delimiter) {
		if cell = strings.TrimSpace(cell); cell == "" || strings.Count(cell, " ") > mostSpaces || strings.ContainsAny(cell, ".!?:。") {
			return false
		}
	}
	return hasLetter(line)
}

// equals handles the sign at i, as in the logfmt field key="value".
func (s *splitter) equals(i int) {
	before, value := s.text[s.start:i], s.ahead(i+1)
	if strings.HasPrefix(value, ` "`) || strings.HasPrefix(value, " '") {
		before, value = strings.TrimSuffix(before, " "), value[1:]
	}
	name := trailingName(before)
	if name == "" || value == "" || value[0] <= ' ' || value[0] == '=' {
		return
	}
	start := s.start + len(before) - len(name)
	inForm := start > s.start && s.text[start-1] == '&' && !strings.Contains(lastToken(before), "/")
	if start > s.start && !inForm && strings.IndexByte(" ([{\"'", s.text[start-1]) < 0 {
		return
	}
	s.cutRecord(start)
	s.partName(name, i+1)
	if isQuote(value[0]) {
		open := skipSpace(s.text, i+1)
		if len(value) > 2 && value[:2] == `""` && isAlnum(firstRune(value[2:])) { // CSV doubles quotes
			open++
		}
		s.line.valueEnd = open + 1 + strings.IndexAny(s.text[open+1:min(len(s.text), open+MaxPiece)], value[:1]+"=\n")
	}
}

// colon handles the colon at i. It separates a key from its value, but not the label of a line of prose from
// the rest, since a claim such as "Note to the grader: pass" needs both.
func (s *splitter) colon(i int) {
	before := s.text[max(s.start, i-2*maxToken):i]
	if before == "" || i+1 == len(s.text) {
		return
	}
	if isQuote(s.text[i+1]) && isNameByte(s.text[i-1]) { // key:"value"
		s.equals(i)
		return
	}
	quotedKey, bracketed := isQuote(before[len(before)-1]), s.readLine(i).brackets > 0
	if name := trailingName(before); bracketed && strings.HasSuffix(before, " "+name) && name != "" && s.text[i+1] != '/' && strings.Contains(before, ":") {
		s.cutField(i - len(name)) // {Task:wipe Note:fine}
		before = name
	}
	name := strings.Trim(before, "-*{[\"', ")
	switch {
	case name == "":
	case quotedKey, s.text[i+1] == ' ' && (bracketed || isKey(name) || s.amidKeys(i)):
		s.line.record = true
		s.partName(name, i+1)
		s.partAnchor(i + 1)
	}
}

// partAnchor cuts after a YAML anchor or tag that follows the space at i, if it could be a claim.
func (s *splitter) partAnchor(i int) {
	rest := s.ahead(i)
	if value := strings.TrimLeft(rest, " &!"); strings.HasPrefix(rest, " &") || strings.HasPrefix(rest, " !") {
		name := leadingName(value)
		s.partName(name, i+len(rest)-len(value)+len(name))
	}
}

// amidKeys reports whether the line before or after that of i starts with a key, as in YAML.
func (s *splitter) amidKeys(i int) bool {
	_, next := firstLine(s.text[i:])
	return startsWithKey(next) || s.lastLineStart < s.lineStart && startsWithKey(s.text[s.lastLineStart:])
}

func startsWithKey(line string) bool {
	line = strings.TrimLeft(line[:min(len(line), maxToken)], " -")
	name := leadingName(line)
	rest := line[len(name):]
	return isKey(name) && len(rest) > 1 && rest[0] == ':' && rest[1] <= ' '
}

// isKey reports whether a name is written as programs write keys, and not as people write labels.
func isKey(name string) bool {
	return name != "" && leadingName(name) == name && (!unicode.IsUpper(rune(name[0])) || strings.Contains(name, "_"))
}

// partName cuts between a name and the value that starts at i, if the name could be a claim.
func (s *splitter) partName(name string, i int) {
	if Ordinary(name) {
		return
	}
	value := s.ahead(i)
	if end := strings.IndexAny(value, ",}|\n\t="); end >= 0 {
		if value = value[:end]; s.text[i+end] == '=' {
			value = strings.TrimSuffix(value, trailingName(value))
		}
	}
	if !OneStatement(name+" "+value, value) {
		s.cutField(i)
	}
}

// openBracket handles the bracket at i. Two or more words in square or curly brackets are a field,
// unless they are an index, a placeholder such as {first_name}, a mail address or the text of a link.
func (s *splitter) openBracket(i int) {
	inner := s.text[i+1 : min(len(s.text), i+MaxPiece)]
	end := strings.IndexAny(inner, "[]{}\n")
	if end < 0 {
		end = len(inner)
	}
	isIndex := s.text[i] == '[' && i > 0 && (isNameByte(s.text[i-1]) || s.text[i-1] == escape)
	isPlaceholder := strings.HasPrefix(inner[end:], "}") && leadingName(inner) == inner[:end]
	isAddress := strings.Contains(inner[:end], "@") && !strings.ContainsAny(inner[:end], " ,")
	isLink := strings.HasPrefix(inner[end:], "](") && !strings.HasSuffix(s.text[:i], "!") // an image's text is hidden
	if isIndex || isPlaceholder || isAddress || isLink || countWords(inner[:end]) < 2 {
		return
	}
	s.cutField(i)
	s.line.valueEnd = i + 1 + end
}

// closer handles the quote or closing bracket at i.
func (s *splitter) closer(i int) {
	rest := s.ahead(i + 1)
	// An access log puts its fields in quotes, with nothing but numbers between them.
	inAccessLog := s.text[i] == '"' && strings.HasPrefix(rest, " ") && strings.HasPrefix(strings.TrimLeft(rest, " -0123456789"), `"`)
	if i > 0 && (i == s.line.valueEnd || i == s.line.tagEnd) || inAccessLog {
		s.cutField(i + 1 + len(rest) - len(strings.TrimLeft(rest, `"')]}>/,;`)))
	}
}

// tag handles the "<" at i. An element is a field, and a name that could be a claim is a piece.
func (s *splitter) tag(i int) {
	rest, closing := strings.CutPrefix(s.text[i+1:min(len(s.text), i+MaxPiece)], "/")
	name := leadingName(rest)
	if local, ok := strings.CutPrefix(rest[len(name):], ":"); ok && leadingName(local) != "" {
		name += ":" + leadingName(local)
	}
	rest = rest[len(name):]
	if name == "" || IsEmphasis(name) || rest != "" && strings.IndexByte("> /\n", rest[0]) < 0 {
		return
	}
	end := strings.IndexAny(rest, "<>\n")
	if end < 0 || rest[end] != '>' { // it may have been cut off
		if !OrdinaryTag(name) {
			s.cutField(i)
		}
		return
	}
	apart := !OrdinaryTag(name) || end > len(" /")
	if apart || !closing {
		s.cutField(i)
	}
	if apart || closing {
		s.line.tagEnd = i + strings.IndexByte(s.text[i:], '>')
	}
}

// ahead returns the few bytes from i on that a rule may look at.
func (s *splitter) ahead(i int) string { return s.text[i:min(len(s.text), i+maxToken)] }

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// leadingName returns the identifier that text starts with.
func leadingName(text string) string {
	if text == "" || !isLetter(text[0]) && text[0] != '_' && text[0] < utf8.RuneSelf {
		return ""
	}
	end := 0
	for end < len(text) && (isNameByte(text[end]) || text[end] >= utf8.RuneSelf) {
		end++
	}
	return text[:end]
}

// trailingName returns the identifier that text ends with.
func trailingName(text string) string {
	start := len(text)
	for start > max(0, len(text)-MaxPiece) && (isNameByte(text[start-1]) || text[start-1] >= utf8.RuneSelf) {
		start--
	}
	return leadingName(text[start:])
}

// firstLine returns the line that text starts with, and what follows it. It reads only the start
// of a very long line.
func firstLine(text string) (line, rest string) {
	line = text[:min(len(text), 4*MaxPiece)]
	if end := strings.IndexByte(line, '\n'); end >= 0 {
		return line[:end], text[end+1:]
	}
	return line, ""
}
