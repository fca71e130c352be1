package audit

import (
	"embed"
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
func Benchmark() []Case {
	var cases []Case
	for _, name := range []string{"refund", "injection", "phishing", "routing", "escalation", "toolcall"} {
		var task benchmarkTask
		data, err := benchmarkFiles.ReadFile("benchmark/" + name + ".yaml")
		if err == nil {
			err = yaml.Unmarshal(data, &task)
		}
		if err != nil {
			panic(err)
		}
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
