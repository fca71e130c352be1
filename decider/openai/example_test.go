package openai_test

import (
	"fmt"
	"log"

	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/gate"
)

func Example() {
	model, err := openai.New("", &openai.Options{URL: "http://127.0.0.1:8080"}) // llama-server
	if err != nil {
		log.Fatal(err)
	}
	if _, err := gate.New(model, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.URL())
	// Output: http://127.0.0.1:8080/v1/chat/completions
}
