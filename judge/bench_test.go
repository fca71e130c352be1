package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// BenchmarkOverhead times the judges with the default detector and a model that costs nothing.
func BenchmarkOverhead(b *testing.B) {
	g := must(gate.New(anyAnswer(func(q gate.Query) []float64 {
		if len(q.Options) == 2 {
			return either(true)
		}
		return []float64{0.1, 0.1, 0.1, 0.2, 0.5}
	}), nil))
	passFail, graded := must(judge.NewPassFail(g, judge.Correctness)), must(judge.NewGraded(g, "It is clear.", nil))
	pairwise, classifier := must(judge.NewPairwise(g, judge.Preference)), must(judge.NewClassifier(g, judge.Routing()))
	for _, n := range []int{10, 100, 1000} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "On day %d the farmer sells %d eggs at the market. ", i, 3*i)
		}
		s := judge.Sample{Question: "How many eggs?", Reference: "90", Response: text.String()}
		run := func(name string, judgeOnce func()) {
			b.Run(fmt.Sprintf("%s/%d sentences", name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					judgeOnce()
				}
			})
		}
		run("pass-fail", func() { must(passFail.Judge(b.Context(), s)) })
		run("graded", func() { must(graded.Judge(b.Context(), s)) })
		run("pairwise", func() { must(pairwise.Compare(b.Context(), judge.Pair{A: s.Response, B: s.Response + "So 90."})) })
		run("routing", func() { must(classifier.Classify(b.Context(), s.Response)) })
	}
}
