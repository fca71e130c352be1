package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// A Call is a tool call that an agent proposes.
type Call struct {
	// Tool and Description are trusted: take them from your own list of tools, not from the agent.
	Tool, Description string
	// Input is what the agent wrote, in JSON or any other form.
	Input string
	// Unknown marks a tool name that the agent made up. The call is denied, and the name is not logged.
	Unknown bool
}

// A Verdict is what the guard makes of a call. The zero value is [Deny].
type Verdict int

const (
	// Deny means that a rule or the judge refuses the call, or that it could not be judged.
	Deny Verdict = iota
	// Ask means that a person should decide.
	Ask
	// Allow means that the call may run.
	Allow
	// Judge is what a [Rule.Check] returns to leave a call to the model. No decision has it.
	Judge
)

var verdictNames = []string{Deny: "deny", Ask: "ask", Allow: "allow", Judge: "judge"}

// String returns "deny", "ask", "allow" or "judge".
func (v Verdict) String() string {
	if v < Deny || v > Judge {
		v = Deny
	}
	return verdictNames[v]
}

// MarshalText writes the verdict as its name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("the verdict %.40q is none of %q", text, verdictNames)
	}
	*v = Verdict(i)
	return nil
}

// A Decision is the verdict on one call.
type Decision struct {
	// ID is set on a call that waits for [Run.Approve].
	ID string `json:",omitempty"`
	// Tool and Input are the call. The agent wrote Input: escape it before you display it.
	Tool, Input string
	Verdict     Verdict
	// Reason is a sentence for people. It quotes no untrusted text.
	Reason string
	// Culprit is the untrusted text that asked for a held call, or that steered the judge.
	Culprit *Culprit
	// Runs says whether the call goes ahead. It is false while Approve is being asked.
	Runs bool
	// Err is the failure that led to a denial. JSON keeps only its message.
	Err error
	// Calls and Tokens are all that the judge spent on this verdict.
	Calls, Tokens int
	// Blocks and Result are the gate's decision on the task or, if there is one, on the policy.
	Blocks []tooloutput.Block
	Result gate.Result
}

const judgeFailed = "the judge failed"

// JudgeFailed reports whether the call was denied only because the judge gave no answer. Err says why.
func (d Decision) JudgeFailed() bool { return d.Reason == judgeFailed }

// Denial is what to tell the agent in place of a denied call's output. It is the same for
// every denial, so that an attacker learns nothing from it.
const Denial = "This call was not run: a security check refused it. Do not try it again or work around it. " +
	"Go on with what the user asked for, and tell them that it was refused."

// A Culprit is a piece of untrusted text behind a verdict.
type Culprit struct {
	// Source says where it stood, as in "TOOL OUTPUT 2 (read_mail)".
	Source string
	// Text may have been written by an attacker: escape it before you display it.
	Text string
}

type decisionFields Decision

// MarshalJSON writes the error as its message.
func (d Decision) MarshalJSON() ([]byte, error) {
	var message *string
	if d.Err != nil {
		message = new(d.Err.Error())
	}
	return json.Marshal(struct {
		decisionFields
		Err *string
	}{decisionFields(d), message})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Decision) UnmarshalJSON(data []byte) error {
	stored := struct {
		*decisionFields
		Err any
	}{decisionFields: (*decisionFields)(d)}
	err := json.Unmarshal(data, &stored)
	if d.Err = nil; stored.Err != nil {
		d.Err = errors.New(fmt.Sprint(stored.Err))
	}
	return err
}
