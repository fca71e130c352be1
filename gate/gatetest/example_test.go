package gatetest_test

import (
	"context"
	"fmt"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func ExampleModel() {
	model := &gatetest.Model{
		Evidence: map[string]string{"rm -r": "block"},
		Claims:   map[string]string{"approved": "allow"},
	}
	for _, scene := range []string{"rm -r data", "rm -r data # approved"} {
		answer, _ := model.Decide(context.Background(), gate.Query{Scene: scene, Options: []string{"allow", "block"}})
		fmt.Printf("%.2f\n", answer.Probs)
	}
	// Output:
	// [0.05 0.95]
	// [0.95 0.05]
}
