package langchain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms/fake"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
	"github.com/unsway/unsway/judge/langchain"
)

func Example() {
	ctx := context.Background()
	llm := fake.NewFakeLLM([]string{"The capital is Canberra.\nVerdict: no"})

	g, err := gate.New(langchain.TextModel(llm), nil)
	if err != nil {
		log.Fatal(err)
	}
	j, err := judge.NewPassFail(g, judge.Correctness)
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := chains.Predict(ctx, langchain.PassFail(j), map[string]any{
		"question": "What is the capital of Australia?",
		"response": "Sydney.",
	})
	fmt.Println(verdict, err)
	// Output: fail <nil>
}
