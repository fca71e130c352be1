package terminal

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func TestGuardedJSONKeepsItsMeaning(t *testing.T) {
	const text = "é \u009b2J \x7f \u202e \U000e0041 👩‍💻"
	var out strings.Builder
	w := &escaper{w: &out}
	for _, b := range []byte(`"` + text + "\"\n") {
		if _, err := w.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	var back string
	if want := `"é \u009b2J \u007f \u202e \udb40\udc41 👩‍💻"` + "\n"; out.String() != want || json.Unmarshal([]byte(want), &back) != nil || back != text {
		t.Errorf("wrote %q, which reads as %q", out.String(), back)
	}
	if Guard(&out) != io.Writer(&out) {
		t.Error("what is no terminal must get every byte")
	}
}
