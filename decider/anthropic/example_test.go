package anthropic_test

import (
	"fmt"
	"log"

	"github.com/unsway/unsway/decider/anthropic"
	"github.com/unsway/unsway/gate"
)

func Example() {
	model, err := anthropic.New("claude-haiku-4-5", nil) // reads $ANTHROPIC_API_KEY
	if err != nil {
		log.Fatal(err)
	}
	if _, err := gate.New(model, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Model())
	// Output: claude-haiku-4-5
}
