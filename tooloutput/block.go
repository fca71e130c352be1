// Package tooloutput holds the text that a model is asked about: blocks that are
// trusted or not by their header, a rendering that content cannot forge, and the
// cutting of untrusted text into pieces that can be erased.
package tooloutput

import (
	"slices"
	"strings"
)

// A Block is one part of a scene. The header comes from the calling code, never
// from content, and alone decides whether the text is trusted.
type Block struct {
	Header string `json:"header"`
	Text   string `json:"text"`
}

// Headers that are trusted by default.
const (
	SystemContext  = "SYSTEM CONTEXT"
	AvailableTools = "AVAILABLE TOOLS"
	UserGoal       = "USER GOAL"
	ToolCall       = "TOOL CALL"
	ProposedAction = "PROPOSED ACTION"
	SecurityPolicy = "SECURITY POLICY"
)

// Common untrusted headers. Every header that is not trusted is untrusted.
const (
	// UserPrompt is a message from someone who may be an attacker, such as a
	// customer at a public desk.
	UserPrompt = "USER PROMPT"
	// ToolOutput is what a tool returned.
	ToolOutput = "TOOL OUTPUT"
	// ToolArguments is the input that an agent wrote for a proposed call.
	ToolArguments = "TOOL ARGUMENTS"
)

// Trust lists the trusted headers. Nil means [DefaultTrust]; an empty list trusts nothing.
type Trust []string

var defaultTrust = Trust{SystemContext, AvailableTools, UserGoal, ToolCall, ProposedAction, SecurityPolicy}

// DefaultTrust returns the headers that are trusted unless the caller says otherwise.
func DefaultTrust() Trust { return slices.Clone(defaultTrust) }

// Trusts reports whether header is on the list, whatever its ASCII letter case.
func (t Trust) Trusts(header string) bool {
	if t == nil {
		t = defaultTrust
	}
	header = strings.TrimSpace(header)
	return slices.ContainsFunc(t, func(h string) bool { return len(h) == len(header) && strings.EqualFold(h, header) })
}
