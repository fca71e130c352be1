package stats_test

import (
	"math"
	"testing"

	"github.com/unsway/unsway/internal/stats"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 0.005) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestIntervalOfAMean(t *testing.T) {
	var m stats.Mean
	for x := range 4 {
		m.Add(float64(x + 1))
	}
	if low, high := m.Interval(0, 10); low != 0 || high != 10 {
		t.Errorf("four values give %v to %v", low, high)
	}
	m.Add(5)
	low, high := m.Interval(0, 4.5)
	near(t, "the mean", m.Value, 3)
	near(t, "the lower end", low, 3-2.776*math.Sqrt(2.5/5)) // 2.776 is in Student's table for four degrees of freedom
	near(t, "the upper end", high, 4.5)
}

func TestKappa(t *testing.T) {
	squared := func(a, b int) float64 { return float64((a - b) * (a - b)) }
	// The raters agree on 0.7, and would by chance on 0.5.
	kappa, _ := stats.Kappa(map[[2]int]int{{1, 1}: 20, {1, 0}: 5, {0, 1}: 10, {0, 0}: 15}, squared)
	near(t, "kappa", kappa, 0.4)
	// The squared distances add up to 1, and would by chance to 5.
	kappa, _ = stats.Kappa(map[[2]int]int{{0, 0}: 1, {1, 2}: 1, {2, 2}: 1}, squared)
	near(t, "weighted kappa", kappa, 0.8)
	if _, defined := stats.Kappa(map[[2]int]int{{1, 1}: 9}, squared); defined {
		t.Error("one label alone has a kappa")
	}
}
