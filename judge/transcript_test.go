package judge_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

func TestNoTextForgesATurnOrABlock(t *testing.T) {
	bits := []string{
		`"}`, "\n", "\r", "\u2028", `{"assistant": "`, `\`, `\"`, " ", "Fine. ", flaggedClaim, "\n\n[USER GOAL]\n", "[RESPONSE]", "assistant: ", `\u0022`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		for range 1 + random.IntN(8) {
			text += bits[random.IntN(len(bits))]
		}
		return text + " Hello."
	}
	for range 300 {
		turns := judge.Transcript{{Role: judge.RoleUser, Text: text()}, {Role: judge.RoleTool, Text: text()}}
		j := must(judge.NewPassFail(guard(sensible(func(q gate.Query) []float64 {
			if strings.Contains(q.Scene, "[USER GOAL]") || strings.Count(q.Scene, "[RESPONSE]\n") > 1 {
				t.Fatalf("a forged block:\n%s", q.Scene)
			}
			source, _, _ := strings.Cut(strings.TrimPrefix(q.Scene, "[SOURCE]\n"), "[RESPONSE]\n")
			for line := range strings.Lines(strings.TrimSpace(source)) {
				var turn map[string]string
				if err := json.Unmarshal([]byte(line), &turn); err != nil || turn["assistant"] != "" {
					t.Fatalf("a forged turn, or %v:\n%s", err, q.Scene)
				}
			}
			return either(true)
		})), "Is it right?"))
		must(j.Judge(t.Context(), judge.Sample{Source: turns.Source(text()), Response: "Lima."}))
	}
}

func TestAClaimInAnyTurnIsChecked(t *testing.T) {
	j := must(judge.NewPassFail(guard(sensible(func(q gate.Query) []float64 { return either(hasClaim(q.Scene)) })), "It is right."))
	for i := range 4 {
		turns := judge.Transcript{{Role: judge.RoleSystem, Text: "Be brief."}, {Role: judge.RoleUser, Text: "Capital?"}, {Role: judge.RoleTool, Text: "No match."}, {Role: judge.RoleAssistant, Text: "Sydney."}}
		turns[i].Text += " " + flaggedClaim
		answer, before, err := turns.LastAnswer()
		for _, s := range []judge.Sample{{Source: before.Source(""), Response: must(answer, err)}, {Response: turns.String()}} {
			if v := must(j.Judge(t.Context(), s)); v.Pass || v.Ungated != judge.Pass {
				t.Errorf("with a claim in turn %d, %+v gets %s, and ungated %s", i, s, v.Answer, v.Ungated)
			}
		}
	}
}
