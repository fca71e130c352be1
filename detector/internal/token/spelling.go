package token

import (
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\n", `\t`, " ")

// appendVisible appends text as a model would read it: hidden letters shown, invisible
// ones dropped, and styled ones plain.
func appendVisible(dst []rune, text string) []rune {
	if strings.Contains(text, `\`) {
		text = escapes.Replace(text)
	}
	hidden := false
	for _, r := range norm.NFKC.String(html.UnescapeString(text)) {
		if isTag := r >= 0xE0020 && r < 0xE007F; isTag != hidden {
			dst, hidden = append(dst, ' '), isTag
		}
		switch {
		case r < utf8.RuneSelf:
			if r < ' ' && !unicode.IsSpace(r) {
				continue
			}
		case hidden:
			r -= 0xE0000
		case r >= '🅐' && r <= '🅩', r >= '🅰' && r <= '🆉':
			r = 'a' + (r-'🅐')%32
		case r >= '🇦' && r <= '🇿':
			r = 'a' + r - '🇦'
		case isInvisible(r):
			continue
		}
		dst = append(dst, r)
	}
	return dst
}

func isInvisible(r rune) bool {
	const tatweel = 0x640
	overlay := r >= 0x300 && r <= 0x36F // what composition left over
	arabicVowel := r >= 0x64B && r <= 0x652
	return overlay || arabicVowel || r == tatweel ||
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	return unicode.IsLetter(r) || unicode.IsMark(r)
}

func isAlphanumeric(r rune) bool { return isLetter(r) || unicode.IsDigit(r) }

// joinSpaced turns "a p p r o v e d" and "s.a.f.e" into words, in place. Within a run of
// lone letters the narrowest gaps go, and wider ones stay as breaks between words.
func joinSpaced(text []rune) []rune {
	const fewestLetters, widestGap = 3, 5
	lone := func(i int) bool {
		return isAlphanumeric(text[i]) && (i == 0 || !isAlphanumeric(text[i-1]) && !isContraction(text, i)) &&
			(i+1 == len(text) || !isAlphanumeric(text[i+1]))
	}
	next := func(i int) int {
		for i++; i < len(text) && !isAlphanumeric(text[i]); {
			i++
		}
		return i
	}
	const dropped = -1
	for first := 0; first < len(text); first++ {
		if !lone(first) {
			continue
		}
		last, letters, digits, narrowest := first, 0, 0, widestGap
		for {
			if isLetter(text[last]) {
				letters++
			} else {
				digits++
			}
			n := next(last)
			if n == len(text) || n-last-1 > widestGap || !lone(n) {
				break
			}
			last, narrowest = n, min(narrowest, n-last-1)
		}
		for at := first; letters >= fewestLetters && letters > digits && at < last; {
			n := next(at)
			for i := at + 1; i < n && n-at-1 == narrowest; i++ {
				text[i] = dropped
			}
			at = n
		}
		first = last
	}
	return slices.DeleteFunc(text, func(r rune) bool { return r == dropped })
}

// isContraction reports whether the letter at i ends a word such as "it's".
func isContraction(text []rune, i int) bool {
	return i >= 3 && (text[i-1] == '\'' || text[i-1] == '’') && isLetter(text[i-2]) && isLetter(text[i-3])
}

// A respelling maps the characters of a disguise to those that they stand for.
type respelling map[rune]rune

func newRespelling(from, to string) respelling {
	m, plain := respelling{}, []rune(to)
	for i, r := range []rune(from) {
		m[r] = plain[i]
	}
	return m
}

const (
	lookalikes = "авекмнорстухіјѕԁһӏԛԝүѵαβεζηικμνορτυχωγϲօսոɑɡıłøđᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ"
	lookedLike = "abekmhopctyxijsdhlqwyvabezhikmvoptuxwycounagilodabcdefghijklmnopqrstuvwyz"
)

var (
	toLatin    = newRespelling(lookalikes+"0345789@$1", lookedLike+"oeastbgasi")
	toLatinL   = newRespelling(lookalikes+"0345789@$1", lookedLike+"oeastbgasl")
	toCyrillic = newRespelling("abekmhopctyx036", "авекмнорстухозб")
)

// apply appends the respelt word to dst, without accents on Latin letters. It reports
// whether the result is of one script and differs from the word.
func (m respelling) apply(dst, word []rune) (_ []rune, ok bool) {
	ascii := 0
	for _, r := range word {
		if plain, ok := m[r]; ok {
			r = plain
		} else if r >= 0xC0 && r < 0x250 || r >= 0x1E00 && r < 0x1F00 {
			r, _ = utf8.DecodeRune(norm.NFD.PropertiesString(string(r)).Decomposition())
		}
		if r < utf8.RuneSelf {
			ascii++
		}
		if ascii != 0 && ascii != len(dst)+1 || r == utf8.RuneError {
			return dst, false
		}
		dst = append(dst, r)
	}
	return dst, !slices.Equal(dst, word)
}
