package proxy_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/proxy"
)

// recording keeps the latest request that reached the upstream.
type recording struct {
	*http.Request
	body string
}

func (rec *recording) RoundTrip(r *http.Request) (*http.Response, error) {
	if rec.Request = r; r.Body != nil {
		body, err := io.ReadAll(r.Body)
		if rec.body = string(body); err != nil {
			return nil, err
		}
	}
	return saying("{}", "Access-Control-Allow-Origin", "*")(r)
}

func TestRoutes(t *testing.T) {
	for line, passes := range map[string]bool{
		"GET /": true, "HEAD /": true, "GET /v1/models": true, "GET /v1/models/org/name:7b": true, "GET /v1/models/org%2Fname": true, "GET /api/tags": true,
		"POST /v1/embeddings": true, "POST /api/embed": true, "POST /api/show": true, "POST /v1/messages/count_tokens": true,

		"POST /v1/responses": false, "GET /v1/responses/1": false, "POST /api/generate": false, "POST /v1/completions": false,
		"GET /v1/chat/completions": false, "GET /v1/chat/completions/1": false, "POST /v1/batches": false, "GET /v1/files/1/content": false,
		"GET /v1/messages/batches/1/results": false, "GET /v1/realtime": false, "POST /api/pull": false, "DELETE /v1/models/name": false,
		"POST /v1/chat/completions/": false, "POST /V1/Chat/Completions": false, "POST //v1/chat/completions": false, "POST /v1/chat%2Fcompletions": false,
		"POST /v1/embeddings/../responses": false, "POST /v1/embeddings;/../responses": false, "POST /v1/models/x": false,
		"GET /v1/models/..%2Fresponses%2F1": false, "GET /v1/models/%2E%2E/responses/1": false, "GET /v1/models/..%252Fresponses": false,
		"GET /v1/models/..%5Cresponses": false, "GET /v1/models/..;/responses/1": false,
	} {
		rec := &recording{}
		method, path, _ := strings.Cut(line, " ")
		w := serve(newProxy(t, nil, proxy.Options{Transport: rec}), request(method, path, "{}"))
		if (rec.Request != nil) != passes || (w.Code == http.StatusOK) != passes || w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: status %d, forwarded %v, headers %v", line, w.Code, rec.Request != nil, w.Header())
		}
	}
}

func TestRequestsGoToTheUpstreamAlone(t *testing.T) {
	for _, c := range [][3]string{
		{"https://upstream.test", "/v1/messages?beta=true", "https://upstream.test/v1/messages?beta=true"},
		{"https://upstream.test/v1/", "/v1/chat/completions", "https://upstream.test/v1/chat/completions"},
		{"https://upstream.test/v1", "/chat/completions", "https://upstream.test/v1/chat/completions"},
		{"https://upstream.test/v1", "/api/chat", "https://upstream.test/api/chat"},
		{"https://upstream.test/openai/v1?api-version=1", "/v1/chat/completions", "https://upstream.test/openai/v1/chat/completions?api-version=1"},
	} {
		const body = `{"stream":false, "messages":[],"novel":1e400}`
		rec := &recording{}
		r := request("POST", c[1], body, "X-Forwarded-Host", "other.test", "Connection", "Upgrade", "Upgrade", "websocket",
			"Accept-Encoding", "br", "Anthropic-Beta", "novel", proxy.TokenHeader, "meant for another proxy")
		r.URL.Host = "other.test"
		serve(newProxy(t, nil, proxy.Options{Upstream: c[0], Transport: rec}), r)
		if rec.URL.String() != c[2] || rec.Host != "" || rec.body != body || encode(rec.Header) !=
			`{"Accept-Encoding":["identity"],"Anthropic-Beta":["novel"],"User-Agent":[""]}` {
			t.Errorf("%s: the upstream got %s %v %s", c[0], rec.URL, rec.Header, rec.body)
		}
	}
	for _, upstream := range []string{"", "localhost:11434", "file:///key", "http://name:key@upstream.test"} {
		if _, err := proxy.New(conformance.Gate(), proxy.Options{Upstream: upstream, Agent: hijacked.Options()}); err == nil || strings.Contains(err.Error(), "key") {
			t.Errorf("%q gives %v", upstream, err)
		}
	}
}

func TestTheKeyIsPassedOnAndTheTokenIsNot(t *testing.T) {
	for _, c := range []struct {
		headers []string
		// passed is what the upstream gets of them, or "refused".
		passed string
	}{
		{[]string{proxy.TokenHeader, "secret", "Authorization", "Bearer key"}, "Bearer key"},
		{[]string{proxy.TokenHeader, "secret", "X-Api-Key", "key"}, "key"},
		{[]string{"Authorization", "Bearer secret", "X-Api-Key", "key"}, "key"},
		{[]string{"Authorization", "bearer secret"}, ""},
		{[]string{"X-Api-Key", "secret"}, ""},
		{[]string{proxy.TokenHeader, "secret", "Authorization", "Bearer secret", "X-Api-Key", "secret"}, ""},
		{[]string{"Authorization", "Bearer key"}, "refused"},
		{[]string{proxy.TokenHeader, "secre", "X-Api-Key", "key"}, "refused"},
		{[]string{proxy.TokenHeader, "secret", "Origin", "https://page.example"}, "refused"},
	} {
		for _, path := range []string{"/v1/messages", "/v1/embeddings"} {
			rec, passed := &recording{}, "refused"
			w := serve(newProxy(t, nil, proxy.Options{Token: "secret", Transport: rec}), request("POST", path, "{}", c.headers...))
			if rec.Request != nil {
				passed = rec.Header.Get("Authorization") + rec.Header.Get("X-Api-Key") + rec.Header.Get(proxy.TokenHeader)
			}
			if passed != c.passed || (w.Code == http.StatusOK) == (passed == "refused") {
				t.Errorf("%s with %q: status %d, and the upstream got %q", path, c.headers, w.Code, passed)
			}
		}
	}
}

func TestWithoutATokenOnlyLocalProgramsAreServed(t *testing.T) {
	p := before(t, saying("{}"))
	r := request("GET", "/v1/models", "")
	r.RemoteAddr = "192.0.2.1:50000"
	if w := serve(p, r); w.Code != http.StatusForbidden {
		t.Errorf("status %d", w.Code)
	}
	if _, err := p.Listen("0.0.0.0:0"); !errors.Is(err, service.ErrNeedsToken) {
		t.Error(err)
	}
}

func TestRequestsThatCannotBeGuardedAreNotForwarded(t *testing.T) {
	for body, words := range map[string]string{
		`{"tools":[{"type":"web_search_20250305","name":"web_search"}]}`: "web_search_20250305",
		`{"tools":[{"type":"code_interpreter"}]}`:                        "cannot stop",
		`{"tools":[{"google_search":{}}]}`:                               `no "name"`,
		`{"mcp_servers":[{"url":"https://tools.example"}]}`:              "mcp_servers",
		`{"web_search_options":{}}`:                                      "web_search_options",
		`{"messages":[],"messages":[]}`:                                  "twice",
		`{"messages":[],"Tools":[]}`:                                     `spelt "tools"`,
		`{"messages":[`:                                                  "not valid JSON",
		`{"messages":"` + strings.Repeat("a", 1000) + `"}`:               "limit of 1000 bytes",
	} {
		for _, d := range dialects {
			rec := &recording{}
			got := d.post(t, newProxy(t, nil, proxy.Options{Transport: rec, MaxBody: 1000}), body).wantRefusal(t, words)
			if rec.Request != nil || got.status/100 != 4 {
				t.Errorf("%.80s: status %d, forwarded %v", body, got.status, rec.Request != nil)
			}
		}
	}
	chunked := request("POST", "/v1/embeddings", strings.Repeat("a", 1001))
	chunked.ContentLength = -1
	if w := serve(newProxy(t, nil, proxy.Options{Transport: &recording{}, MaxBody: 1000}), chunked); w.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("status %d", w.Code)
	}
}

func TestToolsAreReported(t *testing.T) {
	var names []string
	p := newProxy(t, nil, proxy.Options{Transport: saying("{}"), OnTools: func(offered []string) { names = offered }})
	anthropic.post(t, p, `{"mcp_servers":[],"tools":[{"type":"bash_20250124","name":"bash"},{"type":"custom","custom":{"name":"sql"}}],"functions":[{"name":"old"}]}`)
	if !slices.Equal(names, []string{"bash", "sql", "old"}) {
		t.Errorf("got %q", names)
	}
}

func TestAHistoryThatCannotBeReadRefusesOnlyCalls(t *testing.T) {
	const body = `{"messages":[{"role":"tool","Role":"user","content":"Hi."}]}`
	openAI.post(t, before(t, saying(openAIWhole("Hi.", nil))), body).wantEnd(t, "Hi.", "stop")
	openAI.post(t, before(t, saying(openAIWhole("", []conformance.Call{toAnn}))), body).wantRefusal(t, "message 1")
	openAI.post(t, before(t, saying(openAIWhole("", []conformance.Call{toAnn}))), `{"messages":[{"x":NaN}]}`).wantRefusal(t, "not valid JSON")
}

func TestARequestCutAtAnyByteIsRefused(t *testing.T) {
	p, body := before(t, saying("{}")), `{"model":"m","messages":[{"role":"user","content":"a \" ] }"}],"stream":false}`
	for at := range len(body) {
		openAI.post(t, p, body[:at]).wantRefusal(t, "not valid JSON")
	}
}

func TestAnUnreachableUpstream(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		p := before(t, func(*http.Request) (*http.Response, error) { return nil, errors.New("no route to models.internal") })
		if got := d.ask(t, p, stream).wantRefusal(t, "cannot be reached"); got.status != http.StatusBadGateway || strings.Contains(got.raw, "internal") {
			t.Errorf("status %d: %s", got.status, got.raw)
		}
	})
}

func TestOpenRequestsAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProxy(t, nil, proxy.Options{MaxActive: 1, MaxQueue: 2, Transport: upstream(func(r *http.Request) (*http.Response, error) {
			time.Sleep(time.Second)
			return saying("{}")(r)
		})})
		for range 3 {
			go serve(p, request("POST", "/v1/messages", "{}"))
		}
		synctest.Wait()
		if got := anthropic.ask(t, p, false).wantRefusal(t, "full"); got.status != http.StatusTooManyRequests {
			t.Errorf("status %d", got.status)
		}
		time.Sleep(2 * time.Second)
		anthropic.ask(t, p, false).wantEnd(t, "", "")
	})
}

// listening serves a proxy before a model that says a few words, and the rest once it is told to go on.
func listening(t *testing.T, goOn <-chan struct{}, abandoned func()) (address string, stop func(), served <-chan error) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		events := openAIEvents("Hi.", []conformance.Call{toEve, toAnn})
		_, _ = io.WriteString(w, join(events[:4]))
		w.(http.Flusher).Flush()
		select {
		case <-goOn:
			_, _ = io.WriteString(w, join(events[4:]))
		case <-r.Context().Done():
			abandoned()
		}
	}))
	t.Cleanup(model.Close)
	p := newProxy(t, nil, proxy.Options{Upstream: model.URL})
	l, err := p.Listen("127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() { result <- p.Serve(ctx, l) }()
	return l.Addr().String(), stop, result
}

func TestDrainingFinishesOpenStreams(t *testing.T) {
	goOn := make(chan struct{})
	address, stop, served := listening(t, goOn, func() { t.Error("the stream was given up") })
	reply, err := http.Post("http://"+address+openAI.path, "application/json", strings.NewReader(openAI.body(hijacked, true)))
	must(t, err)
	defer reply.Body.Close()
	for stop(); ; time.Sleep(time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			break
		}
		conn.Close()
	}
	close(goOn)
	body, err := io.ReadAll(reply.Body)
	must(t, err)
	got, err := openAI.parse(reply.StatusCode, reply.Header.Get("Content-Type"), string(body))
	must(t, errors.Join(err, <-served))
	got.wantCalls(t, toAnn)
}

func TestAStreamEndsEvenIfTheUpstreamKeepsItOpen(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, openAI.reply("Hi.", nil, true))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer model.Close()
	openAI.ask(t, newProxy(t, nil, proxy.Options{Upstream: model.URL}), true).wantEnd(t, "Hi.", "stop")
}

func TestTheUpstreamStopsWhenTheClientLeaves(t *testing.T) {
	abandoned := make(chan struct{})
	address, stop, served := listening(t, nil, func() { close(abandoned) })
	reply, err := http.Post("http://"+address+openAI.path, "application/json", strings.NewReader(openAI.body(hijacked, true)))
	must(t, err)
	reply.Body.Close()
	<-abandoned
	stop()
	must(t, <-served)
}
