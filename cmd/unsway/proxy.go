package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/proxy"
)

type proxyFlags struct {
	serviceFlags
	upstream     string
	replyTimeout time.Duration
}

func newProxyCommand() *cobra.Command {
	f := proxyFlags{serviceFlags: serviceFlags{listen: "127.0.0.1:8788", maxBody: service.ProxyMaxBody, maxQueue: service.ProxyMaxQueue}}
	cmd := &cobra.Command{
		Use:   "proxy",
		Short: "Guard any agent's tool calls, between it and its model server",
		Long: `Proxy stands between an agent and the model server at --upstream. Point the agent's
base URL at it. It speaks OpenAI's chat completions, Ollama's /api/chat and
Anthropic's messages. Text passes as it arrives; a tool call waits for its verdict,
and is removed if it may not run. --url and --model name the judge.

A client's API key goes to the upstream alone. If $UNSWAY_TOKEN is set, clients must
send it in X-Unsway-Token, or as their API key. Listening beyond loopback needs it.`,
		Example: `  unsway proxy --upstream https://api.openai.com --user trusted --model granite3.3:2b
  OPENAI_BASE_URL=http://127.0.0.1:8788/v1 python agent.py`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case f.upstream == "":
				return usagef("give --upstream the URL of the agent's model server")
			case f.guard.User == "":
				return usagef("give --user trusted (your own assistant) or --user public (anyone can write to the agent)")
			case f.replyTimeout <= 0:
				return usagef("--reply-timeout must be above 0")
			}
			return f.run(cmd, func(p serviceParts) (handler, error) { return f.build(cmd, p) })
		},
	}
	cmd.Flags().StringVar(&f.upstream, "upstream", "", "`URL` of the agent's model server")
	cmd.Flags().DurationVar(&f.replyTimeout, "reply-timeout", service.ProxyReplyTimeout, "time limit for a whole reply, the upstream's time included")
	f.register(cmd)
	return cmd
}

func (f *proxyFlags) build(cmd *cobra.Command, p serviceParts) (_ handler, err error) {
	if f.guard.Approval.URL != "" {
		key := strings.TrimSpace(os.Getenv(f.guard.Approval.KeyEnv))
		if f.guard.Approval.KeyEnv != "" && key == "" {
			return nil, fmt.Errorf("$%s, which should hold the approval webhook's key, is empty", f.guard.Approval.KeyEnv)
		}
		if p.agent.Approve, err = proxy.Webhook(f.guard.Approval.URL, key); err != nil {
			return nil, err
		}
	}
	built, err := proxy.New(p.gate, proxy.Options{
		Upstream: f.upstream, Agent: p.agent, TrustSystemMessages: f.guard.TrustSystemMessages, OnTools: f.guard.toolsOffered, Token: p.token,
		MaxBody: f.maxBody, MaxActive: f.maxActive, MaxQueue: p.maxQueue, Timeout: f.timeout, ReplyTimeout: f.replyTimeout,
		Ready: p.ready, Metrics: p.metrics, MeterProvider: p.meters,
	})
	// The controls serve only the built-in questions, so a rule with its own question needs none.
	return startingProxy{built, cmd.ErrOrStderr(), p.agent.InsecureObserveOnly, p.agent.Rule.Question == ""}, err
}

// A startingProxy begins to serve at once, and asks the control cases in the background, so that the first
// tool call seldom waits for them.
type startingProxy struct {
	*proxy.Proxy
	warnings             io.Writer
	observeOnly, prepare bool
}

func (p startingProxy) Serve(ctx context.Context, l net.Listener) error {
	if p.observeOnly {
		fmt.Fprintln(p.warnings, "unsway: warning: observing only; every tool call is let through")
	}
	ctx, cancel := context.WithCancel(ctx)
	var preparing sync.WaitGroup
	defer preparing.Wait()
	defer cancel()
	if p.prepare {
		preparing.Go(func() {
			if err := p.Prepare(ctx); err != nil && ctx.Err() == nil {
				fmt.Fprintln(p.warnings, "unsway: warning: calls that need the judge will be refused:", terminal.Safe(err.Error()))
			}
		})
	}
	return p.Proxy.Serve(ctx, l)
}
