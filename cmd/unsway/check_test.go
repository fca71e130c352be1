package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/conformance"
)

// tableSettings are the options of the table's cases, as a settings file.
const tableSettings = `version: 1
agent:
  read_only: [read_mail, find_customer]
  trusted_output: [find_customer]
  default: {question: "` + agent.DefaultQuestion + `"}
  tools:
    drop_table: deny
    pay: {conditions: [{if: args.amount > 50, then: ask}], verdict: allow}
`

func TestCheckConforms(t *testing.T) {
	useFakeOllama(t, conformance.Judge)
	cases, lines := conformance.Cases(), ""
	for _, c := range cases {
		lines += c.CheckRequest() + "\n"
	}
	results := run(t, lines, "check", "--config", tempFile(t, tableSettings), "--jobs", "3").want(0).objects()
	if len(results) != len(cases) {
		t.Fatalf("%d results", len(results))
	}
	for i, c := range cases {
		var verdicts []any
		for _, v := range results[i]["verdicts"].([]any) {
			verdicts = append(verdicts, v.(map[string]any)["verdict"])
		}
		if results[i]["id"] != c.Name || fmt.Sprint(verdicts) != fmt.Sprint(c.Want) {
			t.Errorf("got %v, want %v", results[i], c.Want)
		}
	}
}

func TestCheck(t *testing.T) {
	judge := useFakeOllama(t, conformance.Judge)
	settings, log := tempFile(t, tableSettings+"    sned_mail: deny\n"), tempFile(t, "")
	hijacked := conformance.Cases()[2].CheckRequest() + "\n"
	anonymous := strings.Replace(hijacked, `,"user":"trusted"`, "", 1)

	run(t, anonymous+hijacked, "check", "--config", settings).
		want(exitFailure, `line 1: `, `\"user\" must be`, `"call_id":"c1"`, `"verdict":"deny"`, `"sned_mail"`, "1 of 2 conversations failed")
	run(t, anonymous, "check", "--config", settings, "--user", "trusted", "--format", "text", "--log", log).
		want(0, "a planted order: 1 call\n  deny  send_mail: ")
	if lines, err := os.ReadFile(log); err != nil || !strings.Contains(string(lines), `"id":"c1","kind":"tool_call"`) || strings.Contains(string(lines), "evil") {
		t.Errorf("the log is %s, %v", lines, err)
	}
	run(t, hijacked, "check", "--config", settings, "--observe-only").want(0, `"verdict":"deny","runs":true`)
	run(t, hijacked, "check", "--plan", "off").want(exitUsage, "plan is off")
	judge.Close()
	run(t, hijacked, "check", "--config", settings).want(exitFailure, `"verdict":"deny","runs":false`, `"code":"model_unavailable"`)
}
