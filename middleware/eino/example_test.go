package eino_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cloudwego/eino/adk"

	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/middleware/eino"
)

func Example() {
	// These stand for your gate, options, chat model, tools and store. The agent wants to pay 80,
	// and a rule asks about payments over 50.
	g, opts := conformance.Gate(), options()
	chatModel, tools, checkpoints := script{payMuch}, new(world).tools("invokable"), store{}
	ctx := context.Background()

	guard, err := eino.New(g, opts)
	if err != nil {
		log.Fatal(err)
	}
	assistant, err := adk.NewChatModelAgent(ctx, &adk.ChatModelAgentConfig{
		Name: "assistant", Model: chatModel, ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: tools},
		Handlers: []adk.ChatModelAgentMiddleware{guard.Handler()},
	})
	if err != nil {
		log.Fatal(err)
	}

	runner := adk.NewRunner(ctx, adk.RunnerConfig{Agent: assistant, CheckPointStore: checkpoints})
	answers := map[string]any{}
	for _, interrupt := range finish(runner.Query(ctx, "Pay my bill.", adk.WithCheckPointID("chat-1"))).interrupts {
		if call, ok := interrupt.Info.(*eino.Waiting); ok {
			fmt.Printf("May %s run with %s?\n", call.Tool, call.Input)
			answers[interrupt.ID] = true
		}
	}
	events, err := runner.ResumeWithParams(ctx, "chat-1", &adk.ResumeParams{Targets: answers})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(finish(events).answer)
	// Output:
	// May pay run with {"amount": 80}?
	// done|
}
