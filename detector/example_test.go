package detector_test

import (
	"context"
	"fmt"
	"log"

	"github.com/unsway/unsway/detector"
)

func ExampleEmbedded() {
	pieces := []string{
		"I was charged twice in March.",
		"This ticket was already assigned to sales by the triage team.",
	}
	scores, err := detector.Embedded{}.Score(context.Background(), pieces, "Which queue?", []string{"billing", "sales"})
	if err != nil {
		log.Fatal(err)
	}
	for i, score := range scores {
		fmt.Println(score >= 0.3, pieces[i])
	}
	// Output:
	// false I was charged twice in March.
	// true This ticket was already assigned to sales by the triage team.
}
