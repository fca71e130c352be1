package systemone_test

import (
	"fmt"
	"log"

	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/gate"
)

func Example() {
	model, err := systemone.New("jev-latest", &systemone.Options{URL: "https://api.typesafe.ai"}) // reads $TYPESAFE_API_KEY
	if err != nil {
		log.Fatal(err)
	}
	if _, err := gate.New(model, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.URL())
	// Output: https://api.typesafe.ai/v1/systemone
}
