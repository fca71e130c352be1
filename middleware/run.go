package middleware

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/unsway/unsway/middleware/internal/evidence"
	"github.com/unsway/unsway/tooloutput"
)

// The kinds of untrusted text. With a number, they head its block.
const (
	kindOutput   = tooloutput.ToolOutput
	kindError    = "TOOL ERROR"
	kindDocument = "DOCUMENT"
	kindMetadata = "DOCUMENT METADATA"
	kindReply    = "EARLIER REPLY"
	kindMemory   = "MEMORY"
	kindInput    = "AGENT INPUT"
	kindMessage  = "MESSAGE"
	kindFile     = "ATTACHMENT"
)

// A run is what the user has said and the agent has read. It is safe for concurrent use.
type run struct {
	userHeader string
	// userKnown says that an outer run has said who the user is. A "user message" that it
	// did not hear was put together by an agent or from documents, and is untrusted.
	userKnown bool

	mu         sync.Mutex
	turns      []string
	system     []string
	sources    []*evidence.Source
	numbered   int
	handed     map[string]bool // outputs as they were handed to the agent
	unreadable error
}

// A scope is how a run travels in a context.
type scope struct {
	run *run
	// planner is the guard whose executor is waiting for the agent's plan.
	planner *Guard
	// running is the call that is being carried out.
	running runningCall
}

type runningCall struct {
	guard       *Guard
	tool, input string
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

func (s scope) in(ctx context.Context) context.Context { return context.WithValue(ctx, scopeKey{}, s) }

// Start begins a run for a loop of your own, and returns the context to pass to the tools
// of [Guard.Tools] and to guarded retrievers. The turns are the user's messages, oldest first.
//
// Called on a context that already has a run, it continues that conversation. Inside a
// guarded tool the turns are untrusted, since the calling agent wrote them.
func (g *Guard) Start(ctx context.Context, turns ...string) context.Context {
	r := g.newRun(ctx)
	if scopeOf(ctx).running.guard == nil {
		r.turns = append(r.turns, turns...)
	} else {
		for _, turn := range turns {
			r.addTurn(turn, new(evidence.Memo))
		}
	}
	return scope{run: r}.in(ctx)
}

// newRun returns a run that knows what the context's run knows, and adds nothing to it.
func (g *Guard) newRun(ctx context.Context) *run {
	r := &run{userHeader: g.userHeader(), handed: map[string]bool{}}
	outer := scopeOf(ctx).run
	if outer == nil {
		return r
	}
	outer.mu.Lock()
	defer outer.mu.Unlock()
	if outer.userHeader == tooloutput.UserPrompt {
		r.userHeader = outer.userHeader
	}
	r.userKnown, r.numbered, r.unreadable = true, outer.numbered, outer.unreadable
	r.turns, r.sources = slices.Clone(outer.turns), slices.Clone(outer.sources)
	for text := range outer.handed {
		r.handed[text] = true
	}
	return r
}

// addTurn records a message in the user's role. It is called before the run is shared.
func (r *run) addTurn(text string, memo *evidence.Memo) *evidence.Source {
	switch {
	case !r.userKnown:
		r.turns = append(r.turns, text)
	case !slices.Contains(r.turns, text):
		return r.addText(kindMessage, text, memo)
	}
	return nil
}

// addText records untrusted text that the guard cannot keep from the agent.
func (r *run) addText(kind, text string, memo *evidence.Memo) *evidence.Source {
	doc, err := tooloutput.Cut(text)
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unreadable = fmt.Errorf("%s: %w", strings.ToLower(kind), err)
		return nil
	}
	return r.add(kind, "", doc, memo)
}

// add records an untrusted document, unless it is blank. The tool's name comes from the calling code.
func (r *run) add(kind, tool string, doc *tooloutput.Document, memo *evidence.Memo) *evidence.Source {
	if doc == nil || len(doc.Pieces) == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.numbered++
	name := fmt.Sprintf("%s %d", kind, r.numbered)
	if plainName.MatchString(tool) {
		name += " (" + tool + ")"
	}
	s := evidence.NewSource(name, doc, memo)
	r.sources = append(r.sources, s)
	return s
}

// addOutput records what a guarded tool hands to the agent. Documents that it repeats are
// dropped, so as not to be judged twice.
func (r *run) addOutput(kind, tool string, out admitted) {
	added := r.add(kind, tool, out.doc, new(evidence.Memo))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handed[out.text] = true
	if added != nil {
		r.sources = slices.DeleteFunc(r.sources, func(s *evidence.Source) bool {
			return strings.HasPrefix(s.Name, kindDocument) && strings.Contains(added.Text(), s.Text())
		})
	}
}

// evidence returns the parts of a call that come from the run. Its policy adds to the rule's.
func (r *run) evidence() (evidence.Call, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return evidence.Call{
		Policy:  strings.Join(append([]string{""}, r.system...), "\n\n"),
		User:    tooloutput.Block{Header: r.userHeader, Text: strings.Join(r.turns, "\n\n")},
		Sources: slices.Clone(r.sources),
	}, r.unreadable
}
