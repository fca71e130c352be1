package table

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// finiteJSON reads JSON with null in place of the numbers that Python writes and JSON does not have.
func finiteJSON(r io.Reader) io.Reader { return transform.NewReader(r, new(finite)) }

var nonFinite = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

type finite struct{ inString, escaped bool }

func (f *finite) Reset() { *f = finite{} }

func (f *finite) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
next:
	for read < len(src) {
		if written+len("null") > len(dst) {
			return written, read, transform.ErrShortDst
		}
		b := src[read]
		switch {
		case f.escaped:
			f.escaped = false
		case b == '"':
			f.inString = !f.inString
		case f.inString:
			f.escaped = b == '\\'
		case b == 'N', b == 'I', b == '-':
			for _, word := range nonFinite {
				if bytes.HasPrefix(src[read:], word) {
					written, read = written+copy(dst[written:], "null"), read+len(word)
					continue next
				} else if !atEOF && bytes.HasPrefix(word, src[read:]) {
					return written, read, transform.ErrShortSrc
				}
			}
		}
		dst[written] = b
		written, read = written+1, read+1
	}
	return written, read, nil
}
