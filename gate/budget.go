package gate

import (
	"cmp"
	"time"
)

// A Budget bounds one decision, since an attacker chooses how much text there is.
// A plan that needs more calls or tokens is refused before any of its variants is asked.
// A zero field takes its default.
type Budget struct {
	// Calls is the most model calls, retries and other repeated requests included: 1,000 by default.
	Calls int
	// Tokens is the most prompt tokens, reckoned at four bytes each: 1,000,000 by default.
	Tokens int
	// Time is the longest that a decision may take: 15 minutes by default.
	Time time.Duration
}

func (b Budget) withDefaults() Budget {
	return Budget{cmp.Or(b.Calls, 1000), cmp.Or(b.Tokens, 1_000_000), cmp.Or(b.Time, 15*time.Minute)}
}
