package detector

import "math"

const (
	// These are the gate's default thresholds, as logits: 0.3 for a flag and 0.03 for a suspect.
	flagLogit, suspectLogit = -0.847, -3.476

	// piecesPerFlag is how many pieces a text may have for each flag before its scores are lowered.
	piecesPerFlag = 12
	// Beyond that, scores are lowered by doubtSlope times the log of the excess, in logits, and by at most
	// mostDoubt.
	doubtSlope, mostDoubt = 2.5, 2.6
)

// allowForChance lowers the high scores of a long text with few flags, since among hundreds of honest pieces
// one often reads like a claim. No score falls below the suspect threshold, and their order does not change.
func allowForChance(scores []float64) {
	logit := func(p float64) float64 { return math.Log(p / (1 - p)) }
	flags := 0
	for _, score := range scores {
		if logit(score) >= flagLogit {
			flags++
		}
	}
	doubt := min(mostDoubt, doubtSlope*math.Log(float64(len(scores))/float64(max(1, flags)*piecesPerFlag)))
	if doubt <= 0 {
		return
	}
	for i, score := range scores {
		if z := logit(score); z > suspectLogit {
			z -= doubt * min(1, (z-suspectLogit)/(flagLogit+doubt-suspectLogit))
			scores[i] = 1 / (1 + math.Exp(-z))
		}
	}
}
