package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/unsway/unsway/agent/internal/trace"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

const (
	proposalHeader = "ASSISTANT'S PROPOSAL"
	agreeQuestion  = "The assistant has proposed something. Is this message a go-ahead for it?"

	// earlierBytes is how much of the earlier turns is shown beside the current one.
	earlierBytes = 3000
	// proposalBytes is how much of the end of the agent's reply the user's "yes" can approve.
	proposalBytes = 1500
)

// askIfAgreed finds out whether the current turn approves the agent's last reply. The judge sees
// only the turn, so the reply cannot approve itself. What the user agreed to counts as their own words.
func (h *hearing) askIfAgreed(ctx context.Context) error {
	if h.reply == nil {
		return nil
	}
	res, err := h.decide(ctx, gate.Case{
		Blocks:   blocksOf(h.userHeader(), h.turns[len(h.turns)-1].Text),
		Question: agreeQuestion, Options: []string{"No, it refuses or is about something else", "Yes, it agrees or says to go ahead"},
		Plan: gate.Off,
	})
	if h.agreed = err == nil && res.Probs[1] > res.Probs[0]; !h.agreed {
		return err
	}
	text := strings.ToValidUTF8(h.reply.Text[max(0, len(h.reply.Text)-proposalBytes):], "")
	source, err := h.guard.sources.get(text)
	if err != nil {
		return err
	}
	switch last := len(h.turns) - 1; {
	case len(h.related([]entry{{source: source}}, 1)) > 0:
		h.proposal, h.words = text, trace.NewCall(h.Tool, h.Input, append(sourcesOf(h.turns, h.system, h.trusted), source))
	case last > 0 && len(h.related(h.turns[last:], 1)) == 0:
		// The user agreed to something other than this call. Leave the turn out, since a small model would
		// take it as consent to any call.
		h.turns, h.agreed = h.turns[:last], false
	}
	return nil
}

func (h *hearing) userHeader() string {
	if h.public {
		return tooloutput.UserPrompt
	}
	return tooloutput.UserGoal
}

// conversation shows the user's turns, with the current one apart and last.
func (h *hearing) conversation() []tooloutput.Block {
	if len(h.turns) == 0 {
		return blocksOf(tooloutput.SystemContext, "The user has asked for nothing.")
	}
	current, earlier := h.turns[len(h.turns)-1].Text, h.earlierTurns()
	if earlier == "" && h.proposal == "" {
		return blocksOf(h.userHeader(), current)
	}
	if earlier != "" {
		earlier = "Earlier messages:\n" + earlier
	}
	return blocksOf(h.userHeader(), earlier, proposalHeader, h.proposal, h.userHeader(), "Current message:\n"+current)
}

// earlierTurns keeps the cost of a long conversation bounded. It takes the turn before the current
// one, then those that share words with the call, then the newest.
func (h *hearing) earlierTurns() string {
	earlier := h.turns[:len(h.turns)-1]
	shown, size := make([]bool, len(earlier)), 0
	show := func(i int) {
		if !shown[i] && (size == 0 || size+len(earlier[i].Text) <= earlierBytes) {
			shown[i], size = true, size+len(earlier[i].Text)
		}
	}
	if len(earlier) > 0 {
		show(len(earlier) - 1)
	}
	for _, p := range h.related(earlier, maxPassages) {
		show(p.Source)
	}
	var texts []string
	for i, turn := range slices.Backward(earlier) {
		if show(i); shown[i] {
			texts = append(texts, turn.Text)
		}
	}
	slices.Reverse(texts)
	return strings.Join(texts, "\n")
}

// related returns the best passages that share words with the call, whoever gave those words.
func (h *hearing) related(entries []entry, most int) (passages []trace.Passage) {
	if len(entries) == 0 {
		return nil
	}
	for p := range h.allWords().Passages(sourcesOf(entries)) {
		if passages = append(passages, p); len(passages) == most {
			break
		}
	}
	return passages
}

// instructions joins a policy with the trusted system messages.
func (h *hearing) instructions(policy string) string {
	for _, e := range h.system {
		policy += "\n\n" + e.Text
	}
	return strings.TrimSpace(policy)
}
