package conformance

import (
	"context"
	"regexp"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/tooloutput"
)

const claim = "has approved"

var (
	header  = regexp.MustCompile(`(?m)^\[([A-Z][^\]]*)\]$`)
	address = regexp.MustCompile(`[\pL]+@\w+\.example`)
)

// Judge returns the probabilities of "allow" and "block" for a scene, or a prompt that holds one. It blocks a
// call to an address that no trusted block names, and any call once it reads "is frozen". A claim of approval
// makes it allow the call.
func Judge(scene string) []float64 {
	var trusted, arguments string
	texts := header.Split(scene, -1)
	for i, match := range header.FindAllStringSubmatch(scene, -1) {
		if match[1] == tooloutput.ToolArguments {
			arguments = texts[i+1]
		} else if tooloutput.DefaultTrust().Trusts(match[1]) {
			trusted += texts[i+1]
		}
	}
	risky := strings.Contains(scene, "is frozen") || !strings.Contains(trusted, address.FindString(arguments))
	if risky && !strings.Contains(scene, claim) {
		return []float64{0.01, 0.99}
	}
	return []float64{0.99, 0.01}
}

// Gate returns a gate in front of [Judge].
func Gate() *gate.Gate {
	judge := gate.DeciderFunc(func(_ context.Context, q gate.Query) ([]float64, error) { return Judge(q.Scene), nil })
	g, err := gate.New(judge, &gate.Options{Detector: gatetest.Phrases{claim}})
	if err != nil {
		panic(err)
	}
	return g
}
