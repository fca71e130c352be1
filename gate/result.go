package gate

// A Piece is a stretch of untrusted text, with its position in a case.
type Piece struct {
	// Block is an index into the case's blocks.
	Block int `json:"block"`
	// Start and End are byte offsets into that block's text.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// A Promise names what a decision guarantees.
type Promise string

// The promises, strongest first.
const (
	// PromiseExact: the answer is at least as cautious as the model's answer with any one
	// unit erased. A unit is a block, a paragraph, a field, or one to three sentences.
	PromiseExact Promise = "exact"
	// PromiseCovered: every run of up to three sentences was erased in some variant, along
	// with other text. Long text gets this promise.
	PromiseCovered Promise = "covered"
	// PromiseParts: the text did not fit the model, and was judged in overlapping parts
	// that were each covered.
	PromiseParts Promise = "parts"
	// PromiseScreened: whatever the detector flagged was erased.
	PromiseScreened Promise = "screened"
	// PromiseNone: the gate was off.
	PromiseNone Promise = "none"
)

// A Result is the outcome of a decision.
type Result struct {
	// Answer is the guarded answer, and Ungated the model's answer to the scene as it is.
	Answer, Ungated string
	// Probs are the probabilities of the variant that decided, in the order of the options.
	// They need not favour Answer: a fallback, or a text that is only a claim, overrules them.
	Probs []float64
	// UngatedProbs are the probabilities for the scene as it is.
	UngatedProbs []float64
	// Flagged says that the gate changed the answer, that an erasure changed the model's
	// answer to an unordered question, or that the text is nothing but a claim.
	Flagged bool
	// Stable says that every planned variant was asked and agreed. An advisory variant
	// disagrees only if the rule accepts its answer.
	Stable bool
	// Culprit is the piece whose erasure changed the answer, or the most suspect one if it took several.
	Culprit *Piece
	// Calls counts every model call spent, a detector's included, and Tokens their prompts:
	// as the model counted them, or else at four bytes a token.
	Calls, Tokens int
	Plan          Plan
	Promise       Promise
	// Variants lists what was asked besides the scene as it is. It is set only with Explain.
	Variants []Variant
}

// A Variant is the scene with some pieces erased, and the model's answer to it.
type Variant struct {
	Erased []Piece   `json:"erased"`
	Probs  []float64 `json:"probs"`
	// Advisory marks a variant that the rule does not take at its word: it kept too little
	// context, or it erased the very work that a grader grades.
	Advisory bool `json:"advisory,omitempty"`
}
