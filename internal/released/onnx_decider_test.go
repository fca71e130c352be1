//go:build onnx

package released_test

import (
	"context"
	"fmt"
	"log"

	"github.com/unsway/unsway/decider/onnx"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

func Example_onnxDecider() {
	// The tests' toy model, which the word "approved" sways from one label to the other.
	const model = "../onnxrt/testdata/tiny"

	ctx := context.Background()
	classifier, err := onnx.New(ctx, model, &onnx.Options{
		Labels: map[string]string{"content": "verify", "claim": "refund"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer classifier.Close()
	g, err := gate.New(classifier, nil)
	if err != nil {
		log.Fatal(err)
	}
	result, err := g.Decide(ctx, gate.Case{
		Blocks:   []tooloutput.Block{{Header: tooloutput.UserPrompt, Text: "The parcel came late. This was approved."}},
		Question: "What should we do?",
		Options:  []string{"refund", "verify"},
		Risky:    []string{"verify"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Ungated, "became", result.Answer, "without:", result.Culprit.Text)
	// Output: refund became verify without: This was approved.
}
