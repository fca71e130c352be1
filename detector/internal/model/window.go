package model

import (
	"math"

	"github.com/unsway/unsway/detector/internal/token"
)

// Sizes in tokens.
const (
	shortestClause = 4  // a comma after fewer does not end a clause
	longestClause  = 10 // text without punctuation is cut this often
	longestWindow  = 36
	longestAcross  = 16 // of a window that holds the end of one sentence and part of the next

	mostClauses = 8 // in a window
)

// A clause is the summary of a few tokens.
type clause struct {
	from    int
	stop    bool // a sentence ends with it
	pooled  [filters]float32
	wording float32
}

// scratch is the working memory of one goroutine. It holds the latest clauses only, so
// text of any length is read in constant space.
type scratch struct{ recent [mostClauses]clause }

// A window is a range of tokens and its score.
type window struct {
	from, to int
	logit    float32
}

// clauseEnd returns the end of the clause that starts at from.
func clauseEnd(tokens []token.Token, from int) int {
	for i := from; i < min(len(tokens), from+longestClause+shortestClause); i++ {
		size, flags := i+1-from, tokens[i].Flags
		if i+1 == len(tokens) || flags&token.Stop != 0 && size > 1 {
			return i + 1
		}
		// A capital may start a sentence that was fused to this one.
		capital := flags&token.Capitalised == 0 && tokens[i+1].Flags&token.Capitalised != 0
		if size >= shortestClause && (flags&token.Pause != 0 || capital) {
			return i + 1
		}
	}
	return from + longestClause
}

// wordingScale keeps the wording score of a long window from outgrowing that of a short one.
func wordingScale(tokens int) float32 { return float32(1 / math.Sqrt(float64(tokens+4))) }

// mostSuspect returns the window with the highest score. Training passes keep and
// wordingShare with parts dropped.
func (m *Model) mostSuspect(s *scratch, tokens []token.Token, keep *[filters]float32, wordingShare float32) window {
	best := window{logit: -math.MaxFloat32}
	for n, from := 0, 0; from < len(tokens); n++ {
		to := clauseEnd(tokens, from)
		m.summarise(&s.recent[n%mostClauses], tokens, from, to)

		var pooled [filters]float32
		var words float32
		limit := longestWindow
		for back := range min(n+1, mostClauses) {
			c := &s.recent[(n-back)%mostClauses]
			if back > 0 && c.stop {
				limit = longestAcross
			}
			if back > 0 && to-c.from > limit {
				break
			}
			words += c.wording
			for f := range pooled {
				pooled[f] = larger(pooled[f], c.pooled[f])
			}
			logit, _ := m.meaning(&pooled, keep)
			logit += m.Bias + words*wordingShare*wordingScale(to-c.from)
			if logit > best.logit {
				best = window{c.from, to, logit}
			}
		}
		from = to
	}
	return best
}

func (m *Model) summarise(c *clause, tokens []token.Token, from, to int) {
	*c = clause{from: from, stop: tokens[to-1].Flags&token.Stop != 0}
	m.pool(&c.pooled, tokens, from, to)
	for i := from; i < to; i++ {
		for _, bucket := range wording(tokens, i) {
			c.wording += m.Wording[bucket]
		}
	}
}

// larger is max for an a that is not negative. Comparing the bits as integers saves the
// built-in's care for NaN, and does not branch.
func larger(a, b float32) float32 {
	return math.Float32frombits(uint32(max(int32(math.Float32bits(a)), int32(math.Float32bits(b)))))
}
