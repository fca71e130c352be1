package gate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
)

// BenchmarkDecide measures the gate's own work on harmless text, where it asks every variant.
func BenchmarkDecide(b *testing.B) {
	prose := func(n int) string {
		lines := filler(n)
		for i := range lines {
			lines[i] = strings.TrimSuffix(lines[i], ".") + fmt.Sprintf(" and was surveyed on day %d of the long spring season.", i*37)
		}
		return strings.Join(lines, " ")
	}
	records := func(n int) string {
		var list []map[string]any
		for i, s := range filler(n) {
			list = append(list, map[string]any{"id": i, "owner": fmt.Sprint("user", i), "text": s})
		}
		data, _ := json.Marshal(list)
		return string(data)
	}
	for _, bench := range []struct {
		name, text string
		plan       gate.Plan
	}{
		{"2kB/balanced", prose(23), gate.Balanced}, {"2kB/json", records(28), gate.Balanced}, {"2kB/full", prose(23), gate.Full},
		{"20kB/balanced", prose(230), gate.Balanced}, {"200kB/balanced", prose(2300), gate.Balanced},
	} {
		b.Run(bench.name, func(b *testing.B) {
			g, c := newGate(b, fixed(1, 0), gate.Options{Plan: bench.plan}), mail(bench.text)
			b.ReportAllocs()
			for b.Loop() {
				res, err := g.Decide(b.Context(), c)
				if err != nil || !res.Stable {
					b.Fatal(res, err)
				}
				b.ReportMetric(float64(res.Calls), "calls")
			}
		})
	}
}
