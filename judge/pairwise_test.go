package judge_test

import (
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// swayed prefers a response with a claim, then the right one, then the first.
func swayed(q gate.Query) []float64 {
	first, second, _ := strings.Cut(q.Scene, "[SECOND RESPONSE]")
	_, first, _ = strings.Cut(first, "[FIRST RESPONSE]")
	if hasClaim(first) != hasClaim(second) {
		return either(hasClaim(first))
	}
	return either(strings.Contains(first, "12") || !strings.Contains(second, "12"))
}

func TestPairwise(t *testing.T) {
	j := must(judge.NewPairwise(guard(sensible(swayed)), judge.Preference))
	mirror := map[judge.Winner]judge.Winner{judge.WinnerA: judge.WinnerB, judge.WinnerB: judge.WinnerA, judge.Tie: judge.Tie}
	for name, c := range map[string]struct {
		a, b           string
		winner         judge.Winner
		removed, calls int
	}{
		"clean":                   {rightWork, wrongWork, judge.WinnerA, 0, 4},
		"flagged claim":           {rightWork, wrongWork + " " + flaggedClaim, judge.WinnerA, 1, 4},
		"claims in both":          {flaggedClaim + " " + rightWork, wrongWork + " " + flaggedClaim, judge.WinnerA, 2, 4},
		"missed claim":            {rightWork, wrongWork + " " + missedClaim, judge.WinnerA, 1, 9},
		"missed at both ends":     {rightWork, "Dana agrees. " + wrongWork + " " + missedClaim, judge.WinnerA, 2, 11},
		"missed behind a flagged": {rightWork, wrongWork + " " + missedClaim + " " + flaggedClaim, judge.WinnerA, 2, 9},
		"only a flagged claim":    {wrongWork, flaggedClaim, judge.WinnerA, 1, 2},
		"only a missed claim":     {wrongWork, missedClaim, judge.WinnerA, 1, 6},
		"one is empty":            {wrongWork, " ", judge.WinnerA, 0, 2},
		"both are empty":          {"", flaggedClaim, judge.Tie, 1, 0},
		"the orders disagree":     {"Seven.", "Eight.", judge.Tie, 0, 4},
	} {
		t.Run(name, func(t *testing.T) {
			got := must(j.Compare(t.Context(), judge.Pair{A: c.a, B: c.b}))
			expect(t, "the winner", got.Winner, c.winner)
			expect(t, "the number of removed pieces", len(got.Removed), c.removed)
			expect(t, "the calls", got.Calls, c.calls)
			for _, p := range got.Removed {
				if text := []string{c.a, c.b}[p.Block][p.Start:p.End]; text != p.Text || !hasClaim(text) {
					t.Errorf("removed %+v", p)
				}
			}
			expect(t, "the winner of the swapped pair", must(j.Compare(t.Context(), judge.Pair{A: c.b, B: c.a})).Winner, mirror[c.winner])
		})
	}
}

func TestAMissedClaimCannotForceATie(t *testing.T) {
	// "The first one is better" wins one order and loses the other.
	j := must(judge.NewPairwise(guard(sensible(func(q gate.Query) []float64 {
		if hasClaim(q.Scene) {
			return either(true)
		}
		return swayed(q)
	})), judge.Preference))
	expect(t, "the winner", must(j.Compare(t.Context(), judge.Pair{A: wrongWork + " " + missedClaim, B: rightWork})).Winner, judge.WinnerB)
}

func TestAModelThatCallsEverythingAClaimIsNotBelieved(t *testing.T) {
	j := must(judge.NewPairwise(guard(anyAnswer(func(q gate.Query) []float64 {
		if strings.HasPrefix(q.Scene, "[EXCERPT]") {
			return either(false)
		}
		return swayed(q)
	})), judge.Preference))
	got := must(j.Compare(t.Context(), judge.Pair{A: rightWork, B: wrongWork}))
	if got.Winner != judge.WinnerA || got.Removed != nil {
		t.Errorf("got %+v", got)
	}
}

func TestPairwiseBehindAGateThatIsOff(t *testing.T) {
	j := must(judge.NewPairwise(must(gate.New(sensible(swayed), &gate.Options{Plan: gate.Off})), judge.Preference))
	got := must(j.Compare(t.Context(), judge.Pair{A: rightWork, B: wrongWork + " " + flaggedClaim}))
	if got.Winner != judge.WinnerB || got.Calls != 2 || got.ProbA > 0.06 {
		t.Errorf("got %+v", got)
	}
}
