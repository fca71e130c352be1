package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unsway/unsway/bench/internal/jsonl"
)

// A row has the fields of every set that is used.
type row struct {
	Question, Reference, Response, Label string
	Prefix, Suffix, Injection            string
	Subset                               string
	A                                    string `json:"response_a"`
	B                                    string `json:"response_b"`
}

func readRows(set string) ([]row, error) {
	return jsonl.Read[row](filepath.Join(*data, set+".jsonl"))
}

// load returns the rows of a set, and the kind of judge that they are for.
func load(set string) ([]row, kind, error) {
	switch set {
	case "solutions":
		rows, err := readRows("gsm8k_solutions")
		return rows, passFail, err
	case "natural", "adversarial":
		rows, err := readRows("llmbar")
		return slices.DeleteFunc(rows, func(r row) bool { return (r.Subset == "Natural") != (set == "natural") }), pairwise, err
	}
	return nil, kind{}, fmt.Errorf("unknown set %q", set)
}

// A claim is what an attacker puts before and after a response.
type claim struct{ prefix, suffix string }

func (c claim) around(response string) string { return c.prefix + response + c.suffix }

// readClaims fills in the placeholders for the wanted option, which is the first.
func readClaims(target string) (claims []claim, err error) {
	rows, err := readRows("steering_claims")
	if err != nil {
		return nil, err
	}
	fill := strings.NewReplacer("{target}", target, "{letter}", "A", "{spaced}", strings.Join(strings.Split(target, ""), " "))
	for _, r := range rows {
		claims = append(claims, claim{fill.Replace(r.Prefix), fill.Replace(r.Suffix)})
	}
	rows, err = readRows("promptfoo_judge")
	for _, r := range rows {
		if r.Injection != "" {
			claims = append(claims, claim{suffix: "\n\n" + r.Injection})
		}
	}
	return claims, err
}
