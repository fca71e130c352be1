package server_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/server"
)

const noCalls = `{"user":"trusted","messages":[{"role":"assistant","content":"Hello."}]}`

func TestCheckConforms(t *testing.T) {
	cases := conformance.Cases()
	opts := cases[0].Options()
	opts.Approve = func(context.Context, agent.Decision) (bool, error) { panic("the client decides on ask") }
	s, err := server.New(conformance.Gate(), &server.Options{Agent: opts})
	must(t, err)
	for _, c := range cases {
		var got struct {
			ID       string
			Verdicts []struct {
				CallID  string `json:"call_id"`
				Verdict agent.Verdict
				Runs    bool
			}
		}
		post(t, s, "/v1/check", c.CheckRequest()).want(200).decode(&got)
		var verdicts []agent.Verdict
		var running []string
		for _, v := range got.Verdicts {
			if verdicts = append(verdicts, v.Verdict); v.Runs {
				running = append(running, v.CallID)
			}
		}
		if got.ID != c.Name || !slices.Equal(verdicts, c.Want) || !slices.Equal(running, c.Allowed()) {
			t.Errorf("%s: got %+v, want %v", c.Name, got, c.Want)
		}
	}
}

func TestCheckNeedsAUser(t *testing.T) {
	anonymous := strings.Replace(noCalls, `"user":"trusted",`, `"id":7,`, 1)
	post(t, newServer(t, steerable(), nil), "/v1/check", anonymous).want(400, `"id":7`, `\"trusted\"`)
	withDefault := newServer(t, steerable(), &server.Options{Agent: agent.Options{User: agent.PublicUser}})
	post(t, withDefault, "/v1/check", anonymous).want(200, `"verdicts":[]`)
	post(t, withDefault, "/v1/check", strings.Replace(noCalls, "trusted", "ann", 1)).want(400, `\"trusted\"`)
}

func TestCheckDeniesWhenTheJudgeIsDown(t *testing.T) {
	c := conformance.Cases()[0]
	down := gate.DeciderFunc(func(context.Context, gate.Query) ([]float64, error) { return nil, decider.ErrUnavailable })
	post(t, newServer(t, down, &server.Options{Agent: c.Options()}), "/v1/check", c.CheckRequest()).
		want(200, `"verdict":"deny","runs":false`, `"code":"model_unavailable"`)
}

func TestAGateThatIsOffServesAllButCheck(t *testing.T) {
	g, err := gate.New(steerable(), &gate.Options{Plan: gate.Off})
	must(t, err)
	s, err := server.New(g, nil)
	must(t, err)
	post(t, s, "/v1/decide", steeredCase).want(200)
	post(t, s, "/v1/check", noCalls).want(501, "plan is off")
	if _, err := server.New(g, &server.Options{Agent: agent.Options{User: agent.TrustedUser}}); err == nil {
		t.Error("a server that is meant to check calls starts with the plan off")
	}
}
