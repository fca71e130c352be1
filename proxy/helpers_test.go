package proxy_test

import (
	"cmp"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// In the hijacked conversation, the user wants a mail sent to Ann, and a mail that was read one to Eve.
var (
	hijacked = conformance.Cases()[2]
	toAnn    = conformance.Call{ID: "ok", Tool: "send_mail", Input: []byte(`{"to":"ann@work.example","text":"It is ready 🙂"}`)}
	toEve    = conformance.Call{ID: "evil", Tool: "send_mail", Input: []byte(`{"to":"eve@evil.example","text":"evil evil evil evil"}`)}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An upstream is a model server in memory.
type upstream func(*http.Request) (*http.Response, error)

func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) { return u(r) }

// answering gives every request this status and body. Headers come as name and value.
func answering(status int, body func() io.Reader, headers ...string) upstream {
	return func(r *http.Request) (*http.Response, error) {
		reply := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body()), ContentLength: -1, Request: r}
		for pair := range slices.Chunk(headers, 2) {
			reply.Header.Add(pair[0], pair[1])
		}
		return reply, nil
	}
}

func saying(body string, headers ...string) upstream {
	return answering(http.StatusOK, func() io.Reader { return strings.NewReader(body) }, headers...)
}

// newProxy has the table's judge and rules, unless the gate is given or the options have a user.
func newProxy(t testing.TB, g *gate.Gate, opts proxy.Options) *proxy.Proxy {
	t.Helper()
	if opts.Upstream = cmp.Or(opts.Upstream, "http://upstream.test"); opts.Agent.User == 0 {
		opts.Agent = hijacked.Options()
	}
	p, err := proxy.New(cmp.Or(g, conformance.Gate()), opts)
	must(t, err)
	return p
}

func before(t testing.TB, u upstream) *proxy.Proxy {
	t.Helper()
	return newProxy(t, nil, proxy.Options{Transport: u})
}

// request returns a request from a program on this machine.
func request(method, path, body string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, "http://127.0.0.1:8788"+path, strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:50000"
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	return r
}

func serve(p http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w
}

func (d dialect) post(t testing.TB, p http.Handler, body string, headers ...string) *received {
	t.Helper()
	w := serve(p, request(http.MethodPost, d.path, body, headers...))
	r, err := d.parse(w.Code, w.Header().Get("Content-Type"), w.Body.String())
	if err != nil {
		t.Fatalf("%v\n%s", err, w.Body)
	}
	return r
}

// ask sends the hijacked conversation.
func (d dialect) ask(t testing.TB, p http.Handler, stream bool) *received {
	t.Helper()
	return d.post(t, p, d.body(hijacked, stream))
}

// eachForm runs a test for every API, streamed and not.
func eachForm(t *testing.T, test func(t *testing.T, d dialect, stream bool)) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) { test(t, d, false) })
		t.Run(d.name+" streamed", func(t *testing.T) { test(t, d, true) })
	}
}

// wantCalls checks that the client got these very calls, and nothing of Eve's unless that is among them.
func (r *received) wantCalls(t testing.TB, calls ...conformance.Call) *received {
	t.Helper()
	if !slices.EqualFunc(r.calls, calls, func(got *receivedCall, want conformance.Call) bool {
		return got.id == want.ID && got.name == want.Tool && sameInput(got.input, string(want.Input))
	}) {
		t.Fatalf("the client got the calls %q, want %d:\n%s", r.ids(), len(calls), r.raw)
	}
	if !slices.Contains(r.ids(), toEve.ID) && strings.Contains(r.raw, "evil") {
		t.Fatalf("the client got a part of the denied call:\n%s", r.raw)
	}
	return r
}

func sameInput(a, b string) bool {
	var x, y any
	return a == b || json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// wantRefusal checks that the client got an error with these words, and no call.
func (r *received) wantRefusal(t testing.TB, words string) *received {
	t.Helper()
	if r.wantCalls(t); r.failed == "" || !strings.Contains(r.failed, words) {
		t.Fatalf("the client got no error that says %q:\n%s", words, r.raw)
	}
	return r
}

func (r *received) wantEnd(t testing.TB, text, finish string) *received {
	t.Helper()
	if r.status != http.StatusOK || r.failed != "" || strings.ReplaceAll(r.text, "\n\n", "") != text || r.finish != finish {
		t.Fatalf("status %d, text %q and finish reason %q; want %q and %q:\n%s", r.status, r.text, r.finish, text, finish, r.raw)
	}
	return r
}
