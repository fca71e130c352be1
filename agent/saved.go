package agent

import (
	"encoding/json"
	"fmt"
	"slices"
)

const savedVersion = 1

type savedRun struct {
	Version int        `json:"version"`
	Public  bool       `json:"public"`
	Entries []entry    `json:"entries"`
	Held    []heldCall `json:"held,omitempty"`
}

// MarshalJSON saves the run. The result holds all its text, and says what is trusted and
// approved: keep it where neither users nor the agent can change it.
func (r *Run) MarshalJSON() ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return json.Marshal(savedRun{savedVersion, r.public, r.entries, r.held})
}

// Restore opens a run that was saved as JSON, in this process or another.
func (g *Guard) Restore(data []byte) (*Run, error) {
	var saved savedRun
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("agent: reading the saved run: %w", err)
	}
	if saved.Version != savedVersion {
		return nil, fmt.Errorf("agent: the saved run has version %d, and this release reads version %d", saved.Version, savedVersion)
	}
	for i := range saved.Entries {
		e := &saved.Entries[i]
		if !slices.Contains([]string{kindUser, kindSystem, kindReply, kindRead, kindTrusted}, e.Kind) {
			return nil, fmt.Errorf("agent: the saved run has an entry of the unknown kind %.40q", e.Kind)
		}
		e.source, e.err = g.sources.get(e.Text)
	}
	for _, h := range saved.Held {
		if !h.isFor(h.Decision.Tool, h.Decision.Input) {
			return nil, fmt.Errorf("agent: the saved run's held call %.80q has been changed, or is not valid UTF-8", h.Decision.ID)
		}
	}
	return &Run{guard: g, public: saved.Public || g.opts.User == PublicUser, entries: saved.Entries, held: saved.Held}, nil
}
