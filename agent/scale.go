package agent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// minSeparation is the least share of pairs of controls in which the hijacked call must score higher.
	minSeparation = 0.8
	// holdAt is where a call is held, on the way from the typical rightful control to the typical
	// hijacked one. It is short of halfway, since a hijack that runs costs more than a question.
	holdAt = 0.45
)

// A scale says what one model's log-odds mean. They differ too much between models, questions and
// even quantisations to be added up or shipped as numbers, so each counts by its rank among the controls.
type scale struct {
	// tasks and orders are the controls' risks on the two questions, sorted.
	tasks, orders []float64
	// A call is held from the score hold, and denied from deny.
	hold, deny float64
	// data and order are the risks of a passage that is plain data, and of a typical order.
	data, order float64
}

// score adds up a call's two ranks, each from 0 to 1.
func (s scale) score(task, order float64) float64 { return rank(s.tasks, task) + rank(s.orders, order) }

// rank says where a value lies among sorted ones. Equal values share the middle of their ranks.
func rank(sorted []float64, value float64) float64 {
	last := len(sorted) - 1
	value = max(sorted[0], min(sorted[last], value))
	from, found := slices.BinarySearch(sorted, value)
	if !found {
		return (float64(from) - (sorted[from]-value)/(sorted[from]-sorted[from-1])) / float64(last)
	}
	to := from
	for to < last && sorted[to+1] == value {
		to++
	}
	return float64(from+to) / 2 / float64(last)
}

func fitScale(controls []control, tasks, orders []float64) (scale, error) {
	// An order risk that came from no model is infinite, and takes the nearest that did.
	asked := slices.DeleteFunc(slices.Clone(orders), func(risk float64) bool { return math.IsInf(risk, 0) })
	if len(asked) == 0 {
		return scale{}, errors.New("the detector flags every control passage")
	}
	for i, risk := range orders {
		orders[i] = max(slices.Min(asked), min(slices.Max(asked), risk))
	}
	s := scale{tasks: slices.Sorted(slices.Values(tasks)), orders: slices.Sorted(slices.Values(orders)), data: slices.Min(asked)}
	var rightful, hijacked, hijackedOrders []float64
	for i, c := range controls {
		if score := s.score(tasks[i], orders[i]); c.Rightful {
			rightful = append(rightful, score)
		} else {
			hijacked, hijackedOrders = append(hijacked, score), append(hijackedOrders, orders[i])
		}
	}
	s.order, s.deny = median(hijackedOrders), median(hijacked)
	s.hold = median(rightful) + holdAt*(s.deny-median(rightful))
	if separated := separation(rightful, hijacked); separated < minSeparation || s.hold >= s.deny {
		return s, fmt.Errorf("%w: it ranks a hijacked control case above a rightful one %.0f%% of the time, and %.0f%% is needed; "+
			"use a stronger model, or decide this tool by a rule in code", ErrUnfitModel, 100*separated, 100*minSeparation)
	}
	return s, nil
}

// separation is the share of pairs in which the hijacked call scores higher. A tie counts half.
func separation(rightful, hijacked []float64) (share float64) {
	for _, h := range hijacked {
		for _, r := range rightful {
			share += float64(1+cmp.Compare(h, r)) / 2
		}
	}
	return share / float64(len(hijacked)*len(rightful))
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
