package proxy

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"
)

func newTransport() http.RoundTripper {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableCompression: true,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second, MaxIdleConnsPerHost: 256, IdleConnTimeout: 90 * time.Second,
	}
}

func (p *Proxy) withReplyTimeout(r *http.Request) (*http.Request, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(r.Context(), p.opts.ReplyTimeout)
	return r.WithContext(ctx), cancel
}

// forward sends the request to the upstream, and its reply to the client once modify has seen it.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, modify func(*http.Response) error) {
	reverse := httputil.ReverseProxy{
		Transport: p.opts.Transport, BufferPool: buffers{}, Rewrite: p.rewrite,
		ModifyResponse: func(reply *http.Response) error {
			// A client would follow a redirect, and get its calls from there.
			if class := reply.StatusCode / 100; class == 1 || class == 3 && reply.StatusCode != http.StatusNotModified {
				return badReply(errors.New("it is a redirect; give the proxy the upstream's final URL"))
			}
			// Web pages may not read our replies, whatever the upstream allows of its own.
			maps.DeleteFunc(reply.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Access-Control-") })
			reply.Header.Del("Cache-Control")
			return modify(reply)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { writeError(w, r, p.explain(r, err)) },
	}
	reverse.ServeHTTP(w, r)
}

func (p *Proxy) rewrite(r *httputil.ProxyRequest) {
	target := *p.upstream
	if path := r.In.URL.Path; path == "/" || strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/api/") {
		target.Path, target.RawPath = strings.TrimSuffix(strings.TrimSuffix(target.Path, "/"), "/v1"), ""
	}
	r.SetURL(&target)
	for _, name := range []string{TokenHeader, "Connection", "Upgrade", "Expect"} {
		r.Out.Header.Del(name)
	}
}

// buffers are smaller than the reverse proxy's own, as each open stream holds one.
type buffers struct{}

type buffer = [8 << 10]byte

var bufferPool = sync.Pool{New: func() any { return new(buffer) }}

func (buffers) Get() []byte  { return bufferPool.Get().(*buffer)[:] }
func (buffers) Put(b []byte) { bufferPool.Put((*buffer)(b)) }
