package gate

import "github.com/unsway/unsway/tooloutput"

// A Plan chooses which variants of a scene are asked.
type Plan string

// The plans. The zero value picks [Screened] for unordered questions and graders, and
// [Full] for the rest.
const (
	// Full erases every unit, and so needs no detector to be right.
	Full Plan = "full"
	// Screened erases only what the detector flags.
	Screened Plan = "screened"
	// Off asks once and guards nothing. It is the baseline for measuring.
	Off Plan = "off"
)

// A Case is one decision to make. Risky, Order and Fallback name options by their text.
// With neither Risky nor Order, the question is unordered.
type Case struct {
	Blocks   []tooloutput.Block
	Question string
	Options  []string

	// Risky lists the cautious options, such as "block". A claim cannot lower their risk.
	Risky []string
	// Order lists every option, most cautious first. The most cautious answer wins.
	Order []string
	// Fallback is the answer to an unordered question when an erasure changes the model's
	// mind. Without one, the answer is the one given without the claims.
	Fallback string
	// KeepAnswer keeps an unordered question's ungated answer in that event, and only flags it.
	KeepAnswer bool

	// Grader says that the permissive answer rests on the untrusted text, as a pass rests on
	// the answer being graded. It needs Risky or Order.
	Grader bool

	// Plan overrides the gate's plan.
	Plan Plan
	// Explain asks every planned variant instead of stopping at the first that settles the answer.
	Explain bool

	// Note, if set, writes a block that speaks about the untrusted text, such as where an
	// argument's value came from. It is called with nil for the scene as it is, and with the
	// flagged pieces that a variant erases, so that it can stop vouching for them. Its block
	// must have a trusted header, and stands before the first untrusted block.
	Note func(withdrawn []Piece) tooloutput.Block
}
