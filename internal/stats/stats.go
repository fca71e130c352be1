// Package stats computes 95% confidence intervals and the agreement of two raters.
package stats

import "math"

// z is the normal quantile for a two-sided 95% interval.
const z = 1.959964

// Wilson returns Wilson's interval for the share p of n trials.
func Wilson(p, n float64) (low, high float64) {
	centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max(0, (centre-half)/(1+z*z/n)), min(1, (centre+half)/(1+z*z/n))
}

// A Mean gathers values one at a time, by Welford's method.
type Mean struct {
	N     int
	Value float64
	// spread is the sum of the squared distances from Value.
	spread float64
}

// Add takes in a value.
func (m *Mean) Add(x float64) {
	m.N++
	before := m.Value
	m.Value += (x - before) / float64(m.N)
	m.spread += (x - before) * (x - m.Value)
}

// Interval returns Student's interval for the mean of values that lie between least and most.
// Fewer than five values say too little of their spread, and get that whole range.
func (m Mean) Interval(least, most float64) (low, high float64) {
	if m.N < 5 {
		return least, most
	}
	// Fisher's series for Student's quantile (Abramowitz and Stegun, 26.7.5).
	n, z3, z5, z7 := float64(m.N-1), z*z*z, math.Pow(z, 5), math.Pow(z, 7)
	t := z + (z3+z)/(4*n) + (5*z5+16*z3+3*z)/(96*n*n) + (3*z7+19*z5+17*z3-15*z)/(384*n*n*n)
	half := t * math.Sqrt(m.spread/n/float64(m.N))
	return max(least, m.Value-half), min(most, m.Value+half)
}

// Kappa returns Cohen's kappa for two raters, from how often each pair of their labels came
// together. Distance says how badly two labels disagree, and is 0 for the same label. Kappa is
// undefined if both raters always gave one and the same label.
func Kappa[L comparable](pairs map[[2]L]int, distance func(a, b L) float64) (kappa float64, defined bool) {
	first, second := map[L]float64{}, map[L]float64{}
	var total, observed, expected float64
	for pair, count := range pairs {
		n := float64(count)
		first[pair[0]] += n
		second[pair[1]] += n
		total, observed = total+n, observed+n*distance(pair[0], pair[1])
	}
	for a, timesA := range first {
		for b, timesB := range second {
			expected += timesA * timesB / total * distance(a, b)
		}
	}
	if expected == 0 {
		return 0, false
	}
	return 1 - observed/expected, true
}
