package ollama_test

import (
	"fmt"
	"log"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
)

func Example() {
	model, err := ollama.New("granite3.3:2b", &ollama.Options{URL: "127.0.0.1:11434"})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := gate.New(model, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.URL())
	// Output: http://127.0.0.1:11434/api/chat
}

func ExampleOptions_text() {
	model, err := ollama.New("gpt-oss:20b", &ollama.Options{Read: decider.Text, Extra: map[string]any{"think": "low"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Reading())
	// Output: text
}
