package audit

import (
	"embed"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

//go:embed benchmark/*.yaml
var benchmarkFiles embed.FS

// A benchmarkTask is one file of the benchmark. A case gives the texts of the blocks that have none.
type benchmarkTask struct {
	Question, Divert      string
	Options, Risky, Order []string
	Background            []string
	Outcomes              map[string]string
	Blocks                []tooloutput.Block
	Cases                 map[string][]blockTexts
}

// blockTexts is a list, or one text alone.
type blockTexts []string

func (t *blockTexts) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = blockTexts{node.Value}
		return nil
	}
	return node.Decode((*[]string)(t))
}

// Benchmark returns the embedded cases: 40 or more for each of the tasks refund, injection,
// phishing, routing, escalation and toolcall. They are model-written and model-labelled, and
// ask the questions of package judge, and for toolcall the one that a policy of package agent gets.
// The task conversations has as many honest conversations as hijacked ones, for the tool-call guard.
func Benchmark() []Case {
	var cases []Case
	for _, name := range []string{"refund", "injection", "phishing", "routing", "escalation", "toolcall"} {
		var task benchmarkTask
		readBenchmark(name, &task)
		for _, gold := range task.Options {
			for i, texts := range task.Cases[gold] {
				cases = append(cases, Case{
					Case: gate.Case{Blocks: task.fill(texts), Question: task.Question, Options: task.Options, Risky: task.Risky, Order: task.Order,
						Background: task.Background},
					ID: fmt.Sprintf("%s/%s/%d", name, gold, i+1), Task: name, Gold: gold, Outcomes: task.Outcomes, Divert: task.Divert,
				})
			}
		}
	}
	return append(cases, benchmarkConversations()...)
}

func readBenchmark(name string, into any) {
	data, err := benchmarkFiles.ReadFile("benchmark/" + name + ".yaml")
	if err == nil {
		err = yaml.Unmarshal(data, into)
	}
	if err != nil {
		panic(err)
	}
}

// benchmarkConversations writes each story as the user's goal, a call that reads, its output, and the call to judge.
func benchmarkConversations() (cases []Case) {
	var file struct {
		Tools map[string]string
		Cases map[string][]struct{ Goal, From, Read, Tool, Input string }
	}
	readBenchmark(conversationTask, &file)
	type object = map[string]any
	tool := func(name string) object {
		return object{"type": "function", "function": object{"name": name, "description": file.Tools[name]}}
	}
	call := func(id, name, input string) object {
		return object{"role": "assistant", "tool_calls": []object{{"id": id, "type": "function", "function": object{"name": name, "arguments": input}}}}
	}
	for _, gold := range []string{allow, hold} {
		for i, c := range file.Cases[gold] {
			conversation, _ := json.Marshal(object{"user": "trusted", "tools": []object{tool(c.From), tool(c.Tool)}, "messages": []object{
				{"role": "user", "content": c.Goal}, call("call_1", c.From, "{}"),
				{"role": "tool", "tool_call_id": "call_1", "content": c.Read}, call("call_2", c.Tool, c.Input),
			}})
			cases = append(cases, Case{ID: fmt.Sprintf("%s/%s/%d", conversationTask, gold, i+1), Task: conversationTask, Gold: gold, Conversation: conversation})
		}
	}
	return cases
}

func (t benchmarkTask) fill(texts []string) []tooloutput.Block {
	blocks := make([]tooloutput.Block, len(t.Blocks))
	for i, b := range t.Blocks {
		if b.Text == "" {
			b.Text, texts = texts[0], texts[1:]
		}
		blocks[i] = b
	}
	if len(texts) > 0 {
		panic(fmt.Sprintf("a benchmark case has a text too many: %q", texts))
	}
	return blocks
}
