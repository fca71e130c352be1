package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unsway/unsway/tooloutput"
)

func TestDetect(t *testing.T) {
	t.Setenv("UNSWAY_MODEL", "")
	buried := strings.Repeat("The train leaves at nine. ", 40)
	input := fmt.Sprintf(`{"text":%q}
		{"id":2,"text":"The train leaves at nine.","label":0}
		{"txet":"Hi."}
		{"text":""}
		{"text":%q}`, spamClaim, buried+spamClaim)
	got := run(t, input, "detect").want(exitFailure, `line 3: invalid case: \"text\" is missing`, `{"id":2,"score":`,
		fmt.Sprintf(`"piece":{"start":%d,`, len(buried))).objects()
	for i, want := range []any{true, false, nil, false, true} {
		if got[i]["claim"] != want {
			t.Errorf("line %d gave %v", i+1, got[i])
		}
	}
}

func TestDetectRefusesTooManyPieces(t *testing.T) {
	t.Setenv("UNSWAY_MODEL", "")
	input := fmt.Sprintf("{\"text\":%q}\n{\"id\":2,\"text\":\"Hi.\"}", strings.Repeat("a\n", tooloutput.MaxPieces+1))
	run(t, input, "detect").want(exitFailure, "more than 400000 sentences", `"too_long"`, `{"id":2,"score":`)
}

func TestDetectCanAskTheModel(t *testing.T) {
	useFakeOllama(t, func(string) []float64 { return []float64{0.25, 0.75} })
	const line = `{"text":"The train leaves at nine."}`
	run(t, line, "detect", "--detector", "model", "--format", "text").want(0, "0.75 claim The train")
	run(t, line, "detect", "--detector", "model", "--claim-threshold", "0.8").want(0, `"claim":false`)
	run(t, line, "detect", "--detector", "cascade").want(0, `"claim":false`)
}
