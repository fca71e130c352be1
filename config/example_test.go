package config_test

import (
	"context"
	"fmt"
	"log"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/config"
)

func ExampleLoad() {
	ctx := context.Background()
	setup, err := config.Load(ctx, "testdata/unsway.yaml")
	if err != nil {
		log.Fatal(err)
	}
	defer setup.Close()
	guard, err := agent.New(setup.Gate, setup.Agent)
	if err != nil {
		log.Fatal(err)
	}

	for _, input := range []string{`{"amount": 80, "currency": "EUR"}`, `{"sum": 5}`} {
		d := guard.NewRun().Check(ctx, agent.Call{Tool: "pay", Input: input})
		fmt.Println(d.Verdict, d.Err)
	}
	// Output:
	// ask <nil>
	// deny testdata/unsway.yaml:11: agent.tools.pay.conditions[0].if cannot be evaluated: the arguments lack "amount"
}
