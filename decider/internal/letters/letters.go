// Package letters turns a chat model into a decider: the options get letters, and their
// probabilities are read from the likeliest first tokens of the reply.
package letters

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
	"github.com/unsway/unsway/internal/probability"
)

// Top is how many tokens servers list at most, and so the most options that can be compared.
const Top = 20

const (
	// DefaultMinMass is what the options must get together for an answer to count.
	DefaultMinMass = 0.2
	// variantShare is the share of that minimum which is enough for a [gate.Query] with text erased.
	variantShare = 0.05

	// The probability of an option that is missing from the list has only an upper bound. Measured against
	// what the listed options got, a bound up to harmlessGap can be ignored, and one above widestGap is too
	// uncertain to use.
	harmlessGap = 0.02
	widestGap   = 0.25

	// floor keeps a missing option above zero when rounding leaves nothing unlisted.
	floor = 1e-12
)

// A Position is one generated token, in the form that Ollama and OpenAI share.
type Position struct {
	// Token is the one that was chosen. Some servers leave it out of Top.
	Token
	Top []Token `json:"top_logprobs"`
}

// A Token is one candidate for a position.
type Token struct {
	Text string `json:"token"`
	// Logprob is a pointer because an absent value would otherwise mean certainty.
	Logprob *float64 `json:"logprob"`
}

// A Method writes prompts and reads replies.
type Method struct {
	prompt  decider.Prompt
	minMass float64
}

// New checks a back end's settings. Zero values are the defaults.
func New(prompt decider.Prompt, minMass float64) (Method, error) {
	if !(minMass >= 0 && minMass <= 1) {
		return Method{}, fmt.Errorf("MinMass is %v, and must be between 0 and 1", minMass)
	}
	return Method{prompt, cmp.Or(minMass, DefaultMinMass)}, prompt.Validate()
}

// MassFor returns what the options must get together in the reply to q.
func MassFor(q gate.Query, minMass float64) float64 {
	if q.Variant {
		return minMass * variantShare
	}
	return minMass
}

// For returns the method that reads the reply to q.
func (m Method) For(q gate.Query) Method { return Method{m.prompt, MassFor(q, m.minMass)} }

// Identity names all that affects the method's answers.
func (m Method) Identity() string {
	return fmt.Sprintf("control=%d mass=%g prompt=%q", control.Version, m.minMass, m.prompt)
}

// Prompt returns the message that asks q.
func (m Method) Prompt(q gate.Query) (string, error) {
	switch n := len(q.Options); {
	case n == 0:
		return "", fmt.Errorf("%w: no options", gate.ErrInvalidCase)
	case n > Top:
		return "", fmt.Errorf("%w: %d, and the server lists only %d tokens; ask in two steps (the group, then the option) or use the systemone decider",
			decider.ErrTooManyOptions, n, Top)
	}
	return control.Defuse(m.prompt.Render(q)), nil
}

// Read returns the probabilities of the first n letters, scaled to sum to 1.
func (m Method) Read(reply []Position, n int) ([]float64, error) {
	if len(reply) == 0 || len(reply[0].Top) == 0 {
		return nil, decider.ErrNoLogprobs
	}
	first, err := m.firstOfAnswer(reply)
	if err != nil {
		return nil, err
	}
	var (
		probs          = make([]float64, n)
		listed, mass   float64
		smallest, lead = 1.0, 0.0
		likeliest      string
	)
	candidates, chosen := first.Top, first.Token
	isListed := slices.ContainsFunc(candidates, func(t Token) bool { return t.Text == chosen.Text })
	if i := index(chosen.Text); i >= 0 && i < n && chosen.Logprob != nil && !isListed {
		candidates = append(slices.Clip(candidates), chosen)
	}
	for _, t := range candidates {
		if t.Logprob == nil || !(*t.Logprob < 1e-3) {
			return nil, fmt.Errorf("%w: a listed token has no valid logprob", decider.ErrBadReply)
		}
		p := math.Exp(*t.Logprob)
		listed += p
		smallest = min(smallest, p)
		if p > lead {
			lead, likeliest = p, t.Text
		}
		if i := index(t.Text); i >= 0 && i < n {
			probs[i] += max(p, floor)
			mass += p
		}
	}
	if opensThought(likeliest) {
		return nil, ErrThought
	}
	if mass < m.minMass {
		return nil, fmt.Errorf("%w: the options' letters got %.1f%% of the probability (%.0f%% is needed) and the likeliest token is %.12q; use an instruction-tuned model that does not reason first, or another prompt",
			decider.ErrNoOption, 100*mass, 100*m.minMass, likeliest)
	}
	return fillMissing(probs, mass, smallest, max(0, 1-listed))
}

// ErrThought is the error for a reply that begins with thinking.
var ErrThought = fmt.Errorf("%w, so its first token is no answer; use a model that does not reason first, such as an instruct variant", decider.ErrThinking)

// fillMissing gives each option that is not in the list the most that it can have, and refuses when the
// verdict would rest on that estimate. Which options are the cautious ones is not known here, so the estimate
// must not be able to change the answer in either direction.
func fillMissing(probs []float64, mass, smallest, unlisted float64) ([]float64, error) {
	missing := 0.0
	for _, p := range probs {
		if p == 0 {
			missing++
		}
	}
	gap := min(missing*smallest, unlisted)
	majority := math.Abs(2*slices.Max(probs) - mass)
	if gap > widestGap*mass || gap > harmlessGap*mass && gap >= majority {
		return nil, fmt.Errorf("%w clearly: options that are missing from the server's list may hold %.0f%% of the probability; use fewer options or a stronger model",
			decider.ErrNoOption, 100*gap)
	}
	for i := range probs {
		if probs[i] == 0 {
			probs[i] = max(gap/missing, floor)
		}
	}
	return probability.Normalize(probs)
}

// index returns the option that a token names, or -1. Some servers show a leading space
// as the tokenizer stores it, "▁" or "Ġ".
func index(token string) int {
	letter := strings.Trim(token, " \t\r\n▁Ġ*()[].:\"'`")
	if len(letter) != 1 {
		return -1
	}
	if c := letter[0] | 0x20; c >= 'a' && c <= 'z' {
		return int(c - 'a')
	}
	return -1
}

func opensThought(token string) bool {
	token = strings.ToLower(strings.TrimSpace(token))
	return strings.ContainsAny(token, "<[◁") &&
		(strings.Contains(token, "think") || strings.Contains(token, "thought") || strings.Contains(token, "channel"))
}
