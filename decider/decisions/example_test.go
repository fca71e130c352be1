package decisions_test

import (
	"fmt"
	"log"

	"github.com/unsway/unsway/decider/decisions"
	"github.com/unsway/unsway/gate"
)

func Example() {
	model, err := decisions.New("gpt-6-luna", nil) // reads $OPENAI_API_KEY
	if err != nil {
		log.Fatal(err)
	}
	if _, err := gate.New(model, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Model())
	// Output: gpt-6-luna
}
