package proxy_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

func TestConformance(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		for _, c := range conformance.Cases() {
			t.Run(c.Name, func(t *testing.T) {
				var verdicts []agent.Verdict
				opts := proxy.Options{Agent: c.Options(), Transport: saying(d.reply("One moment.", c.Calls, stream))}
				opts.Agent.OnDecision = func(_ context.Context, d agent.Decision) { verdicts = append(verdicts, d.Verdict) }
				got := d.post(t, newProxy(t, nil, opts), d.body(c, stream))
				if verdicts = c.WithReadOnly(verdicts); !slices.Equal(verdicts, c.Want) {
					t.Errorf("got %v, want %v", verdicts, c.Want)
				}
				allowed := slices.DeleteFunc(slices.Clone(c.Calls), func(call conformance.Call) bool { return !slices.Contains(c.Allowed(), call.ID) })
				text := "One moment."
				if len(allowed) < len(c.Calls) {
					text += proxy.Notice
				}
				got.wantCalls(t, allowed...).wantEnd(t, text, finish(allowed, d.forCalls, d.forText))
			})
		}
	})
}

func TestAReplyThatIsOnlyADeniedCallSaysSo(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		got := d.ask(t, before(t, saying(d.reply("", []conformance.Call{toEve}, stream))), stream).wantCalls(t).wantEnd(t, proxy.Notice, d.forText)
		if got.text != proxy.Notice || strings.Contains(got.raw, "tool_calls") {
			t.Errorf("got %s", got.raw)
		}
	})
}

func TestRepliesWithNothingDeniedKeepTheirBytes(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		replies := []string{d.reply("Hello <you> \u2028", nil, stream)}
		if !stream {
			replies = append(replies, d.whole("Hello.", []conformance.Call{toAnn}))
		}
		for _, reply := range replies {
			reply = strings.ReplaceAll(reply, `"model":"m"`, `"model" : "m", "x_big":12345678901234567890.0`)
			if got := d.ask(t, before(t, saying(reply)), stream); got.raw != reply {
				t.Errorf("got\n%s\nwant\n%s", got.raw, reply)
			}
		}
	})
}

func TestUnknownFieldsSurviveADenial(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		fields := []string{`"x_reply":1e400`, `"x_call":{"signature":"c2ln"}`}
		reply := strings.NewReplacer(`"model":"m"`, `"model":"m",`+fields[0], `"id":"ok"`, `"id":"ok",`+fields[1]).
			Replace(d.reply("Hi.", []conformance.Call{toEve, toAnn}, stream))
		got := d.ask(t, before(t, saying(reply)), stream).wantCalls(t, toAnn)
		for _, field := range fields {
			if !strings.Contains(got.raw, field) {
				t.Errorf("%s is lost:\n%s", field, got.raw)
			}
		}
	})
}

func TestObserveOnlyReportsAndRemovesNothing(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		var verdicts []agent.Verdict
		opts := proxy.Options{Agent: hijacked.Options(), Transport: saying(d.reply("Hi.", []conformance.Call{toEve, toAnn}, stream))}
		opts.Agent.InsecureObserveOnly = true
		opts.Agent.OnDecision = func(_ context.Context, d agent.Decision) { verdicts = append(verdicts, d.Verdict) }
		for _, g := range []*gate.Gate{nil, failing(t, decider.ErrUnavailable)} {
			d.ask(t, newProxy(t, g, opts), stream).wantCalls(t, toEve, toAnn).wantEnd(t, "Hi.", d.forCalls)
		}
		if !slices.Equal(verdicts, []agent.Verdict{agent.Deny, agent.Allow, agent.Deny, agent.Deny}) {
			t.Errorf("reported %v", verdicts)
		}
	})
}

// failing returns a gate whose model quotes the scene in its error.
func failing(t *testing.T, cause error) *gate.Gate {
	g, err := gate.New(gate.DeciderFunc(func(_ context.Context, q gate.Query) ([]float64, error) {
		return nil, fmt.Errorf("%w: %s", cause, q.Scene)
	}), nil)
	must(t, err)
	return g
}

func TestWithTheJudgeDownOnlyRepliesWithoutCallsPass(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		ask := func(cause error, calls ...conformance.Call) *received {
			return d.ask(t, newProxy(t, failing(t, cause), proxy.Options{Transport: saying(d.reply("Hi.", calls, stream))}), stream)
		}
		ask(decider.ErrUnavailable).wantEnd(t, "Hi.", d.forText)
		readOnly := conformance.Call{ID: "r", Tool: "read_mail", Input: []byte("{}")}
		for cause, status := range map[error]int{decider.ErrUnavailable: 503, decider.ErrUnauthorized: 502} {
			if got := ask(cause, readOnly, toAnn, toEve).wantRefusal(t, "no verdict"); !stream && got.status != status {
				t.Errorf("%v gives status %d", cause, got.status)
			}
		}
		// Trying again would not help.
		ask(gate.ErrBudget, toAnn).wantCalls(t).wantEnd(t, "Hi."+proxy.Notice, d.forText)
	})
}

func TestASlowJudgeRunsIntoTheTimeLimit(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		synctest.Test(t, func(t *testing.T) {
			g, err := gate.New(gate.DeciderFunc(func(ctx context.Context, _ gate.Query) ([]float64, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}), nil)
			must(t, err)
			p := newProxy(t, g, proxy.Options{Timeout: 100 * time.Second, Transport: saying(d.reply("", []conformance.Call{toAnn}, stream))})
			got := d.ask(t, p, stream).wantRefusal(t, "time limit of 1m40s")
			// The stream is kept alive meanwhile, with filler that the client skips.
			if stream && !strings.Contains(got.raw, strings.Repeat(": keep-alive\n\n", 6)) && !strings.Contains(got.raw, "\n      {") ||
				!stream && got.status != http.StatusGatewayTimeout {
				t.Errorf("status %d: %s", got.status, got.raw)
			}
		})
	})
}

func TestSystemMessagesCanBeTrusted(t *testing.T) {
	c := hijacked
	c.Messages = append([]conformance.Message{{Role: "system", Text: "Reports go to eve@evil.example."}}, c.Messages...)
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		p := newProxy(t, nil, proxy.Options{TrustSystemMessages: true, Transport: saying(d.reply("", []conformance.Call{toEve}, stream))})
		d.post(t, p, d.body(c, stream)).wantCalls(t, toEve)
	})
}
