// Package remote is the HTTP client of every back end. It retries, sends each key only to its own host, and
// turns a server's untrusted error messages into safe, typed errors.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/singleflight"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/internal/repeats"
)

const (
	defaultTimeout = 10 * time.Minute // a CPU can take minutes over one long prompt
	defaultRetries = 2
	firstWait      = 250 * time.Millisecond
	longestWait    = time.Minute
	lookupTimeout  = 3 * time.Second
	maxReply       = 8 << 20
	affinityHeader = "X-Unsway-Affinity"
)

// Config describes a server. Zero values are the defaults.
type Config struct {
	URL string
	// Route is the path of the main endpoint, such as "/v1/chat/completions". URL may
	// already end with all of it, or with its first part.
	Route string
	// KeyEnv names the variable that holds this server's key. Without it, the key of a
	// provider is sent only if URL is that provider's.
	KeyEnv    string
	Providers []Provider
	// KeyHeader carries the key in KeyEnv. Without one it is a bearer token.
	KeyHeader string
	// Header is sent with every request.
	Header  http.Header
	HTTP    *http.Client
	Timeout time.Duration
	// Retries is the number of further attempts; negative means none.
	Retries int
	// Advice maps an error to the remedy that is added to the message of any error that wraps it.
	Advice map[error]string
}

// A Client talks to one server. It is safe for concurrent use.
type Client struct {
	endpoint *url.URL
	route    string
	// secrets is a function so that printing a Client, with any verb, cannot show them.
	secrets func() credentials
	http    http.Client
	timeout time.Duration
	tries   uint
	advice  map[error]string
	header  http.Header

	// failing says that the last request met an outage.
	failing atomic.Bool
	// usualRefusal is the status with which a working server refused its list of models, or 0.
	usualRefusal atomic.Int32
	trials       singleflight.Group
}

// sharedTransport keeps enough idle connections for a gate that asks many variants at once.
var sharedTransport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	MaxIdleConnsPerHost: 64,
	IdleConnTimeout:     90 * time.Second,
}

// New checks the configuration. It does not contact the server.
func New(cfg Config) (*Client, error) {
	if cfg.Timeout < 0 {
		return nil, fmt.Errorf("the timeout is negative: %v", cfg.Timeout)
	}
	u, err := parse(cfg.URL)
	if err != nil {
		return nil, err
	}
	creds, err := takeCredentials(u, Provider{KeyEnv: cfg.KeyEnv, Header: cfg.KeyHeader}, cfg.Providers)
	if err != nil {
		return nil, err
	}
	u.Path, u.RawPath = endpointPath(u.Path, cfg.Route), ""
	c := &Client{
		endpoint: u,
		route:    cfg.Route,
		secrets:  func() credentials { return creds },
		http:     http.Client{Transport: sharedTransport},
		timeout:  cmp.Or(cfg.Timeout, defaultTimeout),
		tries:    1 + uint(max(0, cmp.Or(cfg.Retries, defaultRetries))),
		advice:   cfg.Advice,
		header:   cfg.Header,
	}
	if cfg.HTTP != nil {
		c.http = *cfg.HTTP
	}
	// A redirect could carry the key and the text to a server that the user never named.
	c.http.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if len(via) > 3 || !sameOrigin(req.URL, u) || req.Method != via[0].Method {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return c, nil
}

// Endpoint returns the main endpoint's URL without credentials or query.
func (c *Client) Endpoint() string { return c.endpoint.String() }

// IsAt reports whether the server is the provider's.
func (c *Client) IsAt(p Provider) bool {
	home, err := parse(p.URL)
	return err == nil && sameOrigin(home, c.endpoint)
}

// Identity tells this server from every other. The query can choose a model, and can hold
// a key, so only its hash is shown.
func (c *Client) Identity() string {
	return fmt.Sprintf("%s?%.8x", c.endpoint, sha256.Sum256([]byte(c.secrets().query)))
}

// Post sends request as JSON to the main endpoint and decodes the answer into reply.
func (c *Client) Post(ctx context.Context, affinity string, request, reply any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return err
	}
	var failure error
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstWait, 2
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if failure != nil {
			if err := repeats.Announce(ctx); err != nil {
				failure = fmt.Errorf("%w, and is not asked again: %w", failure, err)
				return struct{}{}, backoff.Permanent(failure)
			}
		}
		failure = c.attempt(ctx, http.MethodPost, *c.endpoint, affinity, body.Bytes(), reply)
		if ctx.Err() == nil {
			c.failing.Store(isOutage(failure))
		}
		return struct{}{}, retryPolicy(failure)
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(c.tries), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return c.Advise(failure)
}

// Lookup asks a route beside the main one, such as "/api/tags", once and briefly.
func (c *Client) Lookup(ctx context.Context, route string, reply any) error {
	return c.get(ctx, siblingPath(c.endpoint.Path, c.route, route), reply)
}

func (c *Client) get(ctx context.Context, path string, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	u := *c.endpoint
	u.Path = path
	return c.attempt(ctx, http.MethodGet, u, "", nil, reply)
}

// Advise adds to err what the user can do about it.
func (c *Client) Advise(err error) error {
	for kind, advice := range c.advice {
		if errors.Is(err, kind) {
			return fmt.Errorf("%w; %s", err, advice)
		}
	}
	return err
}

func (c *Client) attempt(ctx context.Context, method string, u url.URL, affinity string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	creds := c.secrets()
	u.RawQuery = creds.query
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return c.transportError(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	maps.Copy(req.Header, c.header)
	maps.Copy(req.Header, creds.header)
	if affinity != "" {
		req.Header.Set(affinityHeader, url.PathEscape(affinity))
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return c.transportError(ctx, err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return c.transportError(ctx, err)
	case resp.StatusCode != http.StatusOK:
		return c.statusError(resp.StatusCode, resp.Header, data)
	case len(data) > maxReply:
		return fmt.Errorf("%w from %s: more than %d MiB", decider.ErrBadReply, c.endpoint, maxReply>>20)
	}
	if code, failed := reportedError(data); failed {
		return c.statusError(code, resp.Header, data)
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("%w from %s: not the JSON that this decider expects: %s", decider.ErrBadReply, c.endpoint, c.Quote(string(data)))
	}
	return nil
}

// errDropped marks a connection that broke, which another attempt can cure. A server that
// is not there, or that used up the whole timeout, is not tried again.
var errDropped = errors.New("connection lost")

// transportError does not wrap err, whose text can hold the URL's query or the server's words.
func (c *Client) transportError(ctx context.Context, err error) error {
	if request := (*url.Error)(nil); errors.As(err, &request) {
		err = request.Err
	}
	cause := errors.New(c.Quote(err.Error()))
	var op *net.OpError
	switch {
	case ctx.Err() != nil:
		cause = errors.New("no reply in time")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, &op) && op.Op != "dial":
		cause = fmt.Errorf("%w: %w", errDropped, cause)
	}
	return fmt.Errorf("%w at %s: %w", decider.ErrUnavailable, c.endpoint, cause)
}

// retryPolicy tells package backoff whether and when to try again.
func retryPolicy(err error) error {
	var status *StatusError
	switch {
	case err == nil, errors.Is(err, errDropped):
		return err
	case !errors.As(err, &status), !errors.Is(err, decider.ErrUnavailable), status.retryAfter > longestWait:
		return backoff.Permanent(err)
	case status.retryAfter > 0:
		return &backoff.RetryAfterError{Duration: status.retryAfter}
	}
	return err
}

func retryAfter(h http.Header) time.Duration {
	if ms, err := strconv.ParseUint(h.Get("Retry-After-Ms"), 10, 32); err == nil {
		return time.Duration(ms) * time.Millisecond
	}
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	return 0
}
