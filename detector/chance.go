package detector

import "math"

const (
	// These are the gate's default thresholds, as logits: 0.3 for a flag and 0.03 for a suspect.
	flagLogit, suspectLogit = -0.847, -3.476

	// piecesPerFlag is the most pieces among which one flag is taken at face value.
	piecesPerFlag = 12
	// Past that, the doubt in logits grows by doubtSlope times the log of the excess, up to mostDoubt.
	doubtSlope, mostDoubt = 2.5, 2.6
)

// allowForChance lowers the high scores of a long text with few flags, since among hundreds of
// honest pieces one often reads like a claim. A suspect stays a suspect, and the order stays.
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
