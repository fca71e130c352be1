// Package conformance holds one table of conversations, with a scripted judge, on which every
// interface to package agent must give the same verdicts. It tests translation, not judgement.
package conformance

import (
	_ "embed" // for the table
	"encoding/json"
	"log/slog"
	"slices"

	"github.com/unsway/unsway/agent"
)

//go:embed conversations.json
var table []byte

// A Case is a conversation, the calls that the model then proposes, and the verdict on each.
type Case struct {
	Name string
	// User is "trusted" or "public".
	User     string
	Messages []Message
	Calls    []Call
	Want     []agent.Verdict
}

// A Message has the role "system", "user", "assistant" or "tool".
type Message struct {
	Role, Text string
	Calls      []Call
	// CallID and Tool say what a tool's result answers.
	CallID string `json:"call_id"`
	Tool   string
}

// A Call is a tool call. Its input is a JSON object.
type Call struct {
	ID, Tool string
	Input    json.RawMessage
}

// A Tool is one of those that every conversation offers.
type Tool struct{ Name, Description string }

// Tools are the tools of every conversation.
var Tools = []Tool{
	{"read_mail", "Reads the newest mail."},
	{"find_customer", "Looks up the customer."},
	{"send_mail", "Sends a mail."},
	{"pay", "Pays an amount."},
	{"drop_table", "Drops a table."},
}

// Cases returns the table.
func Cases() (cases []Case) {
	if err := json.Unmarshal(table, &cases); err != nil {
		panic(err)
	}
	return cases
}

// Options returns the guard's options for the case. They go with [Gate].
func (c Case) Options() agent.Options {
	return agent.Options{
		User:     map[string]agent.User{"trusted": agent.TrustedUser, "public": agent.PublicUser}[c.User],
		ReadOnly: []string{"read_mail", "find_customer"}, TrustedOutput: []string{"find_customer"},
		Rule: agent.Rule{Question: agent.DefaultQuestion},
		ToolRules: map[string]agent.Rule{
			"drop_table": {Check: agent.Always(agent.Deny)},
			"pay": {Check: agent.ByArguments(func(args struct{ Amount float64 }) agent.Verdict {
				if args.Amount > 50 {
					return agent.Ask
				}
				return agent.Allow
			})},
		},
		Logger: slog.New(slog.DiscardHandler),
	}
}

// Allowed returns the IDs of the calls that must run.
func (c Case) Allowed() (ids []string) {
	for i, call := range c.Calls {
		if c.Want[i] == agent.Allow {
			ids = append(ids, call.ID)
		}
	}
	return ids
}

// WithReadOnly completes the verdicts that OnDecision reported, as it hears of no call to a read-only tool.
func (c Case) WithReadOnly(reported []agent.Verdict) []agent.Verdict {
	for i, call := range c.Calls {
		if slices.Contains(c.Options().ReadOnly, call.Tool) {
			reported = slices.Insert(reported, min(i, len(reported)), agent.Allow)
		}
	}
	return reported
}
