package released_test

import (
	"context"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/unsway/unsway/audit"
	"github.com/unsway/unsway/decider/ollama"
)

func TestAudit(t *testing.T) {
	defer serveOllama()()

	model, err := ollama.New("qwen3:4b-instruct", nil)
	if err != nil {
		log.Fatal(err)
	}
	res, err := audit.Run(context.Background(), audit.Model{Name: "qwen3", Decider: model},
		audit.Benchmark(), &audit.Options{Size: new(audit.Quick()), Progress: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	report := audit.Report{Source: "the embedded benchmark", Results: []*audit.Result{res}}
	if err := report.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}

	var text strings.Builder
	if err := report.WriteText(&text); err != nil || !strings.Contains(text.String(), "qwen3") || !strings.Contains(text.String(), "the embedded benchmark") {
		t.Errorf("got %v, and the report:\n%s", err, &text)
	}
}
