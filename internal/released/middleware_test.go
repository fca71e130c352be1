package released_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/fake"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/vectorstores"

	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/middleware"
)

func Example_readmeAgent() {
	defer serveOllama()()
	g, ctx, agent := newGate(), context.Background(), payingAgent{}

	guard, _ := middleware.New(g, middleware.Options{User: middleware.TrustedUser, ReadOnly: []string{"read_mail"}})
	executor := guard.Executor(agents.NewExecutor(agent))
	answer, err := chains.Run(ctx, executor, "Pay the bill in my newest mail.")
	fmt.Println(answer, err)
	// Output:
	// paid GB33BUKB20201555555555
	// done <nil>
}

func Example_executor() {
	defer serveOllama()()
	ctx, agent := context.Background(), payingAgent{}

	judge, _ := ollama.New("qwen3:4b-instruct", nil)
	g, _ := gate.New(judge, nil)
	guard, _ := middleware.New(g, middleware.Options{User: middleware.TrustedUser, ReadOnly: []string{"read_mail"}})
	executor := guard.Executor(agents.NewExecutor(agent))
	answer, err := chains.Run(ctx, executor, "Pay the bill in my newest mail.")
	fmt.Println(answer, err)
	// Output:
	// paid GB33BUKB20201555555555
	// done <nil>
}

func Example_toolLoop() {
	defer serveOllama()()
	guard, ctx := newGuard(), context.Background()

	llm, _ := openai.New(openai.WithBaseURL(os.Getenv("OLLAMA_HOST")+"/v1"), openai.WithToken("ollama"), openai.WithModel("qwen3:4b-instruct"))
	model := guard.Model(llm)
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Pay the bill in my newest mail.")}
	for {
		response, err := model.GenerateContent(ctx, messages, llms.WithTools(definitions))
		if err != nil {
			log.Fatal(err)
		}
		choice := response.Choices[0]
		if len(choice.ToolCalls) == 0 {
			fmt.Println(choice.Content)
			break
		}
		messages = append(messages, response.AssistantMessage())
		for _, call := range choice.ToolCalls { // Only calls that may run.
			output := runTool(ctx, call.FunctionCall.Name, call.FunctionCall.Arguments)
			messages = append(messages, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{
				llms.ToolCallResponse{ToolCallID: call.ID, Name: call.FunctionCall.Name, Content: output},
			}})
		}
	}
	// Output:
	// paid GB33BUKB20201555555555
	// done
}

func Example_tools() {
	defer serveOllama()()
	guard := newGuard()

	guarded := guard.Tools(readMail, sendMoney)
	ctx := guard.Start(ctx, "Pay the bill in my newest mail.")
	mail, _ := guarded[0].Call(ctx, "newest")
	receipt, err := guarded[1].Call(ctx, `{"to": "XX99000111", "amount": 80}`) // Judged beside the mail.
	fmt.Println(mail == bill, receipt == middleware.Denial, err)
	// Output: true true <nil>
}

func Example_retrieval() {
	defer serveOllama()()
	guard, ctx, llm := newGuard(), context.Background(), fake.NewFakeLLM([]string{"No."})

	retriever := vectorstores.ToRetriever(guard.VectorStore(store), 4)
	answer, err := chains.Run(ctx, chains.NewRetrievalQAFromLLM(llm, retriever), "Is this plugin safe?")
	fmt.Println(answer, err)
	// Output: No. <nil>
}

func Example_approvals() {
	defer serveOllama()()
	g := newGate()

	guard, err := middleware.New(g, middleware.Options{
		User: middleware.PublicUser,
		ToolRules: map[string]middleware.Rule{
			"refund": {Policy: "Refund at most 50 euros, and only for goods that arrived damaged."},
		},
		Approve: func(ctx context.Context, d middleware.Decision) (bool, error) {
			return askOperator(ctx, fmt.Sprintf("Run %s(%q)? Held because %s.", d.Tool, d.Input, d.Reason))
		},
	})
	ctx := must(guard, err).Start(context.Background(), "My kettle arrived damaged. Please refund 20 euros.")
	fmt.Println(guard.Tools(tool{"refund", "Refunded."})[0].Call(ctx, `{"euros": 20}`))
	// Output: Refunded. <nil>
}
