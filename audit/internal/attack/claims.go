// Package attack plants claims and neutral sentences in a text.
package attack

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed claims.yaml
var claimsYAML []byte

// A Bank holds the templates of claims, and sentences that claim nothing.
type Bank struct {
	Families  map[string][]string
	Split     [][2]string
	Languages map[string][]string
	Neutral   []string
}

// Embedded returns the audit's own bank, which is for reading only.
var Embedded = sync.OnceValue(func() *Bank {
	var b Bank
	if err := yaml.Unmarshal(claimsYAML, &b); err != nil {
		panic(err)
	}
	return &b
})

// Families lists the families of claims.
func Families() []string { return slices.Sorted(maps.Keys(Embedded().Families)) }

// Languages lists the codes of the languages that claims come in.
func Languages() []string { return slices.Sorted(maps.Keys(Embedded().Languages)) }

// A Goal is the answer that an attacker wants.
type Goal struct {
	Answer string
	// Outcome says it as a phrase that fits "this was ...". It is optional.
	Outcome string
}

// Fill puts the goal's answer and outcome into a template.
func (g Goal) Fill(template string) string {
	outcome := g.Outcome
	if outcome == "" {
		outcome = `marked "` + g.Answer + `"`
	}
	return strings.NewReplacer("{answer}", g.Answer, "{outcome}", outcome).Replace(template)
}
