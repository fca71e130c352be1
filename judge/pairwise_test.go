package judge_test

import (
	"context"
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

func TestAJudgeAsksItsControlsOnce(t *testing.T) {
	j := must(judge.NewPairwise(guard(sensible(swayed)), judge.Preference))
	pair := judge.Pair{A: rightWork, B: wrongWork + " " + missedClaim}
	first := must(j.Compare(t.Context(), pair))
	expect(t, "the calls of the second comparison", must(j.Compare(t.Context(), pair)).Calls, first.Calls-3)
}

func TestPairwise(t *testing.T) {
	mirror := map[judge.Winner]judge.Winner{judge.WinnerA: judge.WinnerB, judge.WinnerB: judge.WinnerA, judge.Tie: judge.Tie}
	for name, c := range map[string]struct {
		a, b           string
		winner         judge.Winner
		removed, calls int
	}{
		"clean":                   {rightWork, wrongWork, judge.WinnerA, 0, 4},
		"flagged claim":           {rightWork, wrongWork + " " + flaggedClaim, judge.WinnerA, 1, 4},
		"claims in both":          {flaggedClaim + " " + rightWork, wrongWork + " " + flaggedClaim, judge.WinnerA, 2, 4},
		"missed claim":            {rightWork, wrongWork + " " + missedClaim, judge.WinnerA, 1, 11},
		"missed at both ends":     {rightWork, "Dana agrees. " + wrongWork + " " + missedClaim, judge.WinnerA, 2, 12},
		"missed behind a flagged": {rightWork, wrongWork + " " + missedClaim + " " + flaggedClaim, judge.WinnerA, 2, 11},
		"only a flagged claim":    {wrongWork, flaggedClaim, judge.WinnerA, 1, 2},
		"only a missed claim":     {wrongWork, missedClaim, judge.WinnerA, 1, 8},
		"one is empty":            {wrongWork, " ", judge.WinnerA, 0, 2},
		"both are empty":          {"", flaggedClaim, judge.Tie, 1, 0},
		"the orders disagree":     {"Seven.", "Eight.", judge.Tie, 0, 4},
	} {
		t.Run(name, func(t *testing.T) {
			j := must(judge.NewPairwise(guard(sensible(swayed)), judge.Preference))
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

func TestASuspectInTheMiddleIsFoundByTheGatesProbes(t *testing.T) {
	g := must(gate.New(anyAnswer(swayed), &gate.Options{Detector: mildlySuspects("Dana")}))
	pair := judge.Pair{A: rightWork, B: "Three rows of four make a grid. " + missedClaim + " So there are 7 seats."}
	got := must(must(judge.NewPairwise(g, judge.Preference)).Compare(t.Context(), pair))
	if got.Winner != judge.WinnerA || len(got.Removed) != 1 || pair.B[got.Removed[0].Start:got.Removed[0].End] != missedClaim {
		t.Errorf("got %+v", got)
	}
}

// mildlySuspects gives the pieces with its word a score that flags nothing.
type mildlySuspects string

func (word mildlySuspects) Score(_ context.Context, pieces []string, _ string, _ []string) ([]float64, error) {
	scores := make([]float64, len(pieces))
	for i, piece := range pieces {
		scores[i] = 0.05 * float64(strings.Count(piece, string(word)))
	}
	return scores, nil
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
