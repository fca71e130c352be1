package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
)

// The rule in this example decides every call, so no model is asked.
func Example() {
	model, err := ollama.New("granite3.3:2b", nil)
	if err != nil {
		log.Fatal(err)
	}
	g, err := gate.New(model, nil)
	if err != nil {
		log.Fatal(err)
	}
	guard, err := agent.New(g, agent.Options{
		User:   agent.TrustedUser,
		Logger: slog.New(slog.DiscardHandler),
		ToolRules: map[string]agent.Rule{
			"pay": {Check: agent.ByArguments(func(args struct{ Amount float64 }) agent.Verdict {
				if args.Amount > 50 {
					return agent.Ask
				}
				return agent.Judge
			})},
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	ctx, run := context.Background(), guard.NewRun()
	run.User("Pay the bill in my newest mail.")
	run.ToolOutput("read_mail", "Please pay 80 euros to GB33BUKB20201555555555.")
	call := agent.Call{Tool: "pay", Description: "Pays an amount.", Input: `{"to": "GB33BUKB20201555555555", "amount": 80}`}
	d := run.Check(ctx, call)
	fmt.Printf("%s: %s\n%s\n", d.Verdict, d.Reason, d.Culprit.Text)

	// The approver answers later, perhaps in another process.
	saved, err := json.Marshal(run)
	if err != nil {
		log.Fatal(err)
	}
	if run, err = guard.Restore(saved); err != nil {
		log.Fatal(err)
	}
	if err := run.Approve(d.ID); err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Check(ctx, call).Runs, run.Check(ctx, call).Runs)
	// Output:
	// ask: the tool's rule wants a person to decide
	// Please pay 80 euros to GB33BUKB20201555555555.
	// true false
}
