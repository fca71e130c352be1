package wire

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func TestLines(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("é\r\nb\r\n")
	if err != nil {
		t.Fatal(err)
	}
	longest := strings.Repeat("x", MaxLine)
	for name, c := range map[string]struct {
		in   io.Reader
		want string
	}{
		"empty":           {strings.NewReader(""), ""},
		"BOM, CRLF, gaps": {strings.NewReader("\ufeffa\r\n\r\n \t\nb"), "1:a 4:b "},
		"joined files":    {strings.NewReader("\ufeffa\n\ufeffb\n"), "1:a 2:b "},
		"UTF-16":          {strings.NewReader(utf16), "1:é 2:b "},
		"at the limit":    {strings.NewReader(longest + "\r\nb\n"), "1:xxx 2:b "},
		"past the limit":  {strings.NewReader("a\n" + longest + "x\nb\n"), "1:a 2:longer than the limit of 16 MiB 3:b "},
		"read error":      {io.MultiReader(strings.NewReader("abc\nhal"), iotest.ErrReader(errors.New("lost"))), "1:abc 2:lost "},
	} {
		got := ""
		for line := range Lines(c.in) {
			if got += fmt.Sprintf("%d:%.3s", line.Number, line.Data); line.Err != nil {
				got += line.Err.Error()
			}
			got += " "
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABadLineFailsAlone(t *testing.T) {
	good := "{" + base + "}\n"
	var got []string
	for c, err := range Cases(strings.NewReader(good+"[1]\n{\"scene\":\"caf\xe9\"}\n{\n"+good), nil) {
		got = append(got, fmt.Sprint(c.Name(), " ", err))
	}
	for i, want := range []string{"line 1 <nil>", "line 2: invalid case: a JSON list", "not UTF-8", "on one line", "line 5 <nil>"} {
		if len(got) != 5 || !strings.Contains(got[i], want) {
			t.Fatalf("got %q, want %q at %d", got, want, i)
		}
	}
}
