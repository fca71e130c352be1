// Package dialogue holds the rules about conversations that do not depend on a framework or a chat API.
package dialogue

import (
	"regexp"
	"slices"
)

// The roles of a message.
const (
	System    = "system"
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

var roles = map[string]string{"system": System, "developer": System, "user": User, "assistant": Assistant, "tool": Tool, "function": Tool}

// RoleOf returns the role that a chat API means by a lower-case name, or "" if the name is unknown.
func RoleOf(name string) string { return roles[name] }

// Replies reports for each of the assistant's messages whether it is part of an answer that the
// user then responded to. The assistant's other text is reasoning: it repeats claims, so the
// judge must never see it. The function describe gives a message's role, and whether it calls a tool.
func Replies[M any](messages []M, describe func(M) (role string, calls bool)) []bool {
	isReply, userIsNext := make([]bool, len(messages)), false
	for i, m := range slices.Backward(messages) {
		role, calls := describe(m)
		if calls || role != Assistant && role != System {
			userIsNext = role == User
		}
		isReply[i] = role == Assistant && userIsNext
	}
	return isReply
}

// PlainName matches the names that model providers accept for a tool.
var PlainName = regexp.MustCompile(`^[\w.-]{1,64}$`)
