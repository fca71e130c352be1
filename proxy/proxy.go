// Package proxy guards the tool calls of any agent, by standing between it and its model server.
//
// It speaks OpenAI's chat completions, Ollama's /api/chat and Anthropic's messages, streamed
// and not. Text passes as it arrives. A tool call is held until package agent has given its
// verdict, and is removed if it may not run. Whatever could carry a call that cannot be judged is
// refused. A proxy holds no state between requests.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/service"
)

// TokenHeader holds [Options.Token] for a client whose API key is the model server's.
const TokenHeader = "X-Unsway-Token"

// Notice is the text that a reply has in place of the calls that were removed. It is the
// same for every denial, so that an attacker learns nothing from it.
const Notice = "[unsway] A tool call was denied by a security check and was not run. It must not be tried again or worked around."

// Options are a proxy's settings. Upstream and Agent.User are required.
type Options struct {
	// Upstream is the URL of the agent's model server, with or without its /v1.
	Upstream string
	// Transport carries the requests to it. The default is like [http.DefaultTransport].
	Transport http.RoundTripper

	// Agent are the guard's options. Without Approve, a call with the verdict "ask" is removed.
	Agent agent.Options
	// TrustSystemMessages shows system messages to the judge as trusted text. Leave it off if
	// retrieved or remembered text is ever put in them.
	TrustSystemMessages bool
	// OnTools is called with the names of the tools that each request offers.
	OnTools func(names []string)

	// Token is what clients must send, in [TokenHeader] or as their API key. It is never passed
	// on. Without one, only programs on this machine are served.
	Token string
	// MaxBody is the largest request in bytes, after decompression. The default is 32 MiB.
	MaxBody int64
	// MaxActive is how many replies are judged at a time, and MaxQueue how many more requests
	// may be open; negative means none. Further requests get 429. The defaults are 8 and 1,024.
	MaxActive, MaxQueue int
	// Timeout bounds the waiting, judging and approving for a reply's calls. ReplyTimeout bounds
	// a whole reply, the model server's time included. The defaults are 5 and 30 minutes.
	Timeout, ReplyTimeout time.Duration

	// Ready, if set, reports whether the judge can be asked. GET /readyz calls it at most once a second.
	Ready func(context.Context) error
	// Metrics, if set, serves GET /metrics.
	Metrics http.Handler
	// MeterProvider gets the counts of requests. The default is OpenTelemetry's global provider.
	MeterProvider metric.MeterProvider
}

// A Proxy is an [http.Handler] in front of one model server.
type Proxy struct {
	opts     Options
	upstream *url.URL
	guard    *agent.Guard
	service  *service.Service
}

// New returns a proxy whose guard asks g.
func New(g *gate.Gate, opts Options) (*Proxy, error) {
	opts.MaxBody, opts.ReplyTimeout = cmp.Or(opts.MaxBody, service.ProxyMaxBody), cmp.Or(opts.ReplyTimeout, service.ProxyReplyTimeout)
	if opts.Transport == nil {
		opts.Transport = newTransport()
	}
	if approve := opts.Agent.Approve; approve != nil {
		opts.Agent.Approve = func(ctx context.Context, d agent.Decision) (approved bool, err error) {
			late := service.StepAside(ctx, func() { approved, err = approve(ctx, d) })
			return approved, cmp.Or(err, late)
		}
	}
	upstream, err := parseURL(opts.Upstream)
	if err != nil {
		return nil, fmt.Errorf("proxy: the upstream %w", err)
	}
	p := &Proxy{opts: opts, upstream: upstream}
	var errs [2]error
	p.guard, errs[0] = agent.New(g, opts.Agent)
	p.service, errs[1] = service.New(service.Options{
		Token: opts.Token, TokenHeaders: []string{TokenHeader, "X-Api-Key"},
		MaxBody: opts.MaxBody, MaxActive: opts.MaxActive, MaxQueue: cmp.Or(opts.MaxQueue, service.ProxyMaxQueue),
		Timeout: opts.Timeout, ExtraTime: opts.ReplyTimeout, Ready: opts.Ready, Metrics: opts.Metrics, MeterProvider: opts.MeterProvider,
		Fail: writeError, NoRoute: errNoRoute,
	})
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	p.addRoutes()
	return p, nil
}

// parseURL leaves the URL out of its errors, since it may hold a key.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return nil, errors.New("must be a URL that begins with http:// or https://")
	case u.User != nil:
		return nil, errors.New("must not have a name or password in its URL")
	}
	return u, nil
}

// Prepare checks at start-up that the model can judge tool calls. See [agent.Guard.Prepare].
func (p *Proxy) Prepare(ctx context.Context) error { return p.guard.Prepare(ctx) }

// ServeHTTP answers one request.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.service.ServeHTTP(w, r) }

// Listen listens on a TCP address such as "127.0.0.1:8788". Without a token, it refuses
// any address but a loopback one before it binds.
func (p *Proxy) Listen(address string) (net.Listener, error) { return p.service.Listen(address) }

// Serve answers requests on l until ctx ends. Then it drains: it closes l, finishes the
// replies that it has begun, each within its time limit, and returns nil.
func (p *Proxy) Serve(ctx context.Context, l net.Listener) error { return p.service.Serve(ctx, l) }
