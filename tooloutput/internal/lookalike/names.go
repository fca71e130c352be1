// Package lookalike finds and defuses text that could pass for a prompt's structure.
package lookalike

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Names are headers reduced to what a reader sees in them. They are sorted, so that a scene
// of many blocks is searched quickly.
type Names []string

// NewNames reduces headers to names.
func NewNames(headers ...string) Names {
	names := make(Names, 0, len(headers))
	for _, header := range headers {
		var name []byte
		for _, r := range header {
			name = appendFolded(name, r)
		}
		if len(name) > 0 {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	return names
}

// Has reports whether text reads as one of the names.
func (names Names) Has(text string) bool {
	n, ok := names.read(text)
	return ok && strings.TrimFunc(text[n:], ignored) == ""
}

// read reports whether text starts with one of the names, and where the longest ends.
func (names Names) read(text string) (end int, ok bool) {
	seen := make([]byte, 0, 64)
	for i, r := range text {
		before := len(seen)
		if seen = appendFolded(seen, r); len(seen) == before {
			continue
		}
		at := sort.Search(len(names), func(k int) bool { return names[k] >= string(seen) })
		if names = names[at:]; len(names) == 0 || len(names[0]) < len(seen) || names[0][:len(seen)] != string(seen) {
			break
		}
		if len(names[0]) == len(seen) {
			_, size := utf8.DecodeRuneInString(text[i:])
			end, ok = i+size, true
		}
	}
	return end, ok
}

// untag turns an invisible tag character into the ASCII character that it stands for.
func untag(r rune) rune {
	if 0xE0020 <= r && r <= 0xE007E {
		return r - 0xE0000
	}
	return r
}

func invisible(r rune) bool {
	return r >= utf8.RuneSelf && untag(r) == r &&
		unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me, unicode.Other_Default_Ignorable_Code_Point) || r == '\u2800'
}

// ignored reports whether r is spacing or decoration, which does not change a name.
func ignored(r rune) bool {
	if r = untag(r); r < utf8.RuneSelf {
		return r <= ' ' || r == 0x7F || strings.IndexByte("_-*#=/:.()`", byte(r)) >= 0
	}
	return unicode.IsSpace(r) || unicode.IsControl(r) || invisible(r) || slices.Contains([]rune{'＿', '－', '＃', '：', '＊'}, r)
}

// Cyrillic, Greek and small capitals that look like Latin ones.
var (
	confusable = []rune("АВСЕНІЈКМОРЅТХУΑΒΕΖΗΙΚΜΝΟΡΤΥΧᴀʙᴄᴅᴇɢɪʟᴍɴᴏᴘƦꜱᴛᴜᴠʏ")
	latin      = "ABCEHIJKMOPSTXYABEZHIKMNOPTYXABCDEGILMNOPRSTUVY"
)

// appendFolded appends r as a plain capital, or nothing if it is ignored.
func appendFolded(dst []byte, r rune) []byte {
	switch r = untag(r); {
	case 'a' <= r && r <= 'z':
		return append(dst, byte(r-'a'+'A'))
	case 'A' <= r && r <= 'Z':
		return append(dst, byte(r))
	case ignored(r):
		return dst
	case r < utf8.RuneSelf:
		return append(dst, byte(r))
	}
	for _, r := range norm.NFKD.String(string(r)) {
		r = unicode.ToUpper(r)
		if i := slices.Index(confusable, r); i >= 0 {
			dst = append(dst, latin[i])
		} else if !ignored(r) {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// Opens reports whether r looks like "[".
func Opens(r rune) bool {
	return r == '[' || r > 0x2000 && strings.ContainsRune("［【〔〖〚⟦⁅﹇﹝❲\U000E005B", r)
}

// Closes reports whether r looks like "]".
func Closes(r rune) bool {
	return r == ']' || r > 0x2000 && strings.ContainsRune("］】〕〗〛⟧⁆﹈﹞❳\U000E005D", r)
}

// IsLabel reports whether text is written like a header: in capitals, apart from a
// note after a colon or in parentheses.
func IsLabel(text string) bool {
	if i := strings.IndexAny(text, ":("); i > 0 {
		text = text[:i]
	}
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsUpper(untag(r)) }) &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLower(untag(r)) || r == '"' || r == '{' }) &&
		!strings.HasPrefix(text, "'")
}
