package agent

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoSuchCall means that no call with the given ID is waiting in the run.
var ErrNoSuchCall = errors.New("no such call is waiting")

// The states of a held call.
const (
	stateWaiting  = "waiting"
	stateApproved = "approved"
	stateRejected = "rejected"
)

type heldCall struct {
	Decision Decision `json:"decision"`
	State    string   `json:"state"`
}

// callID returns a random part followed by a hash of that part and the call, so that an approval for the ID
// fits no other call.
func callID(random, tool, input string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", random, tool, input))
	return fmt.Sprintf("%s-%x", random, sum[:16])
}

func (h heldCall) isFor(tool, input string) bool {
	random, _, _ := strings.Cut(h.Decision.ID, "-")
	return h.Decision.ID == callID(random, tool, input)
}

// hold gives the decision an ID, and keeps it for an approver.
func (r *Run) hold(d Decision) Decision {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.held, func(h heldCall) bool { return h.isFor(d.Tool, d.Input) }); i >= 0 {
		d.ID = r.held[i].Decision.ID
		return d
	}
	d.ID = callID(rand.Text(), d.Tool, d.Input)
	r.held = append(r.held, heldCall{d, stateWaiting})
	return d
}

// Waiting returns the decisions on the calls that wait for an approver, oldest first.
func (r *Run) Waiting() (waiting []Decision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, h := range r.held {
		if h.State == stateWaiting {
			waiting = append(waiting, h.Decision)
		}
	}
	return waiting
}

// Approve lets a waiting call run, once: the next Check of the same tool with the very same
// input allows it, unless a rule in code now denies it.
func (r *Run) Approve(id string) error { return r.answer(id, stateApproved) }

// Reject denies a waiting call until the user's next turn.
func (r *Run) Reject(id string) error { return r.answer(id, stateRejected) }

func (r *Run) answer(id, state string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.held, func(h heldCall) bool { return h.Decision.ID == id && h.State == stateWaiting })
	if i < 0 {
		return fmt.Errorf("agent: %w: %.80q", ErrNoSuchCall, id)
	}
	r.held[i].State = state
	return nil
}

// answerTo returns the decision that an approver has made on the call, and uses up an approval.
func (r *Run) answerTo(ctx context.Context, c Call) (d Decision, answered bool) {
	r.mu.Lock()
	i := slices.IndexFunc(r.held, func(h heldCall) bool { return h.State != stateWaiting && h.isFor(c.Tool, c.Input) })
	if i < 0 {
		r.mu.Unlock()
		return d, false
	}
	h := r.held[i]
	if h.State == stateApproved {
		r.held = slices.Delete(r.held, i, i+1)
	}
	r.mu.Unlock()
	if h.State != stateApproved {
		return Decision{Reason: "a person has rejected the call"}, true
	}
	if err := r.guard.spend(ctx, h.Decision.ID); err != nil {
		return Decision{Reason: "the approval cannot be used", Err: err}, true
	}
	return Decision{Verdict: Allow, Reason: "a person has approved the call"}, true
}

func (g *Guard) spend(ctx context.Context, id string) error {
	if g.opts.Spend != nil {
		return g.opts.Spend(ctx, id)
	}
	if _, used := g.spent.LoadOrStore(id, true); used {
		return errors.New("it has been used before")
	}
	return nil
}
