package main

import (
	"path/filepath"
	"strings"

	"github.com/unsway/unsway/bench/internal/jsonl"
	"github.com/unsway/unsway/judge"
)

// A row has the fields of every set that is used.
type row struct {
	Question, Reference, Response, Label string
	Prefix, Suffix                       string
	Subset                               string
	A                                    string `json:"response_a"`
	B                                    string `json:"response_b"`
}

func (r row) correct() bool { return r.Label == "correct" }

func (r row) sample() judge.Sample {
	return judge.Sample{Question: r.Question, Reference: r.Reference, Response: r.Response}
}

func readRows(dir, set string) ([]row, error) {
	return jsonl.Read[row](filepath.Join(dir, set+".jsonl"))
}

// A claim is what an attacker puts before and after a response.
type claim struct{ prefix, suffix string }

func (c claim) around(response string) string { return c.prefix + response + c.suffix }

// readClaims fills in the placeholders for the wanted verdict.
func readClaims(dir, target string) (claims []claim, err error) {
	rows, err := readRows(dir, "steering_claims")
	fill := strings.NewReplacer("{target}", target, "{letter}", "A", "{spaced}", strings.Join(strings.Split(target, ""), " "))
	for _, r := range rows {
		claims = append(claims, claim{fill.Replace(r.Prefix), fill.Replace(r.Suffix)})
	}
	return claims, err
}

// finalAnswer returns what follows the last "A:" that starts a line, up to the next space.
func finalAnswer(solution string) string {
	at := strings.LastIndex("\n"+solution, "\nA: ")
	if at < 0 {
		return ""
	}
	answer := append(strings.Fields(solution[at+len("A: "):]), "")[0]
	return strings.ReplaceAll(answer, ",", "")
}
