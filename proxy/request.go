package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/unsway/unsway/internal/chat"
)

// providerKeys turn on tools that the provider runs itself, before there can be a verdict.
var providerKeys = []string{"mcp_servers", "web_search_options"}

var requestKeys = slices.Concat(chat.RequestKeys, providerKeys, []string{"stream"})

// clientTool matches the types of the tools that the client runs.
var clientTool = regexp.MustCompile(`^(|function|custom|(bash|computer|memory|text_editor)_\d+)$`)

func (p *Proxy) serveChat(w http.ResponseWriter, r *http.Request, spoken api) {
	body, err := p.service.ReadBody(w, r)
	if err != nil {
		writeError(w, r, err)
		return
	}
	r, cancel := p.withReplyTimeout(r)
	x := &exchange{Proxy: p, api: spoken, http: r}
	defer x.streaming.Wait()
	defer cancel()
	if err := x.readRequest(string(body)); err != nil {
		writeError(w, r, badRequest(err))
		return
	}
	r.Header = r.Header.Clone()
	r.Header.Del("Content-Encoding")
	r.Header.Set("Accept-Encoding", "identity")
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	p.forward(w, r, x.filter)
}

// readRequest leaves the messages unread until a reply has a call, so that they delay no text.
func (x *exchange) readRequest(body string) (err error) {
	if x.request, err = chat.Parse(body, requestKeys...); err != nil {
		return err
	}
	settings := gjson.Parse(without(x.request.Raw, "messages"))
	for _, key := range providerKeys {
		if value := settings.Get(key); value.Type != gjson.Null && value.Raw != "[]" {
			return fmt.Errorf("%q lets the provider run tools, which the proxy cannot stop", key)
		}
	}
	for _, kind := range settings.Get("tools.#.type").Array() {
		if !clientTool.MatchString(kind.String()) {
			return fmt.Errorf("a tool of type %.80q is run or defined by the provider, and the proxy cannot stop its calls", kind.String())
		}
	}
	names, err := chat.ToolNames(settings)
	if err == nil && x.opts.OnTools != nil {
		x.opts.OnTools(names)
	}
	stream := settings.Get("stream")
	x.wantsStream = stream.Bool() || stream.Type == gjson.Null && x.api == ollama{}
	return err
}
