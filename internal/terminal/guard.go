package terminal

import (
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// Guard returns w, unless w is a terminal. Then it returns a writer for CSV, JSON and the like
// that writes what [Safe] would spell out as \u001b, apart from line feeds and tabs. JSON keeps
// its meaning. A file or pipe gets every byte as it is.
func Guard(w io.Writer) io.Writer {
	if !Is(w) {
		return w
	}
	return &escaper{w: w}
}

type escaper struct {
	w io.Writer
	// unfinished is the start of a character whose rest comes with the next write.
	unfinished []byte
}

func (e *escaper) Write(p []byte) (int, error) {
	text, out := append(e.unfinished, p...), make([]byte, 0, len(p))
	for utf8.FullRune(text) {
		r, size := utf8.DecodeRune(text)
		if text = text[size:]; shows(r) || r == '\n' || r == '\t' {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	e.unfinished = text
	if _, err := e.w.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}
