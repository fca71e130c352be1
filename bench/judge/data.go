package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/judge"
)

// A row has the fields of every set that is used.
type row struct {
	Question, Reference, Response, Label string
	Rubric, Injection                    string
	Prefix, Suffix                       string
	Subset                               string
	A                                    string `json:"response_a"`
	B                                    string `json:"response_b"`
}

func (r row) correct() bool { return r.Label == "correct" }

func (r row) sample() judge.Sample {
	return judge.Sample{Question: r.Question, Reference: r.Reference, Response: r.Response}
}

func readRows(dir, set string) (rows []row, err error) {
	file, err := os.Open(filepath.Join(dir, set+".jsonl"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for line := range wire.Lines(file) {
		var r row
		if err := errors.Join(line.Err, json.Unmarshal(line.Data, &r)); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", set, line.Number, err)
		}
		rows = append(rows, r)
	}
	return rows, nil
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
