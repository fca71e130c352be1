package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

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
	x := &exchange{Proxy: p, api: spoken, http: r, request: string(body)}
	defer x.streaming.Wait()
	defer cancel()
	if err := x.readRequest(); err != nil {
		writeError(w, r, badRequest(err))
		return
	}
	r.Header = r.Header.Clone()
	r.Header.Del("Content-Encoding")
	r.Header.Set("Accept-Encoding", "identity")
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(strings.NewReader(x.request)), int64(len(x.request)), nil
	p.forward(w, r, x.filter)
}

// readRequest leaves the messages unread until a reply has a call, so that they delay no text.
func (x *exchange) readRequest() error {
	settings, err := chat.Parse(without(x.request, "messages"), requestKeys...)
	if err != nil {
		return err
	}
	if settings.Get("messages").Exists() {
		return errors.New(`the key "messages" is given twice`)
	}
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

// readMessages records the conversation in a run of the guard, once.
func (x *exchange) readMessages(ctx context.Context) error {
	if x.run != nil {
		return nil
	}
	request, err := chat.Parse(x.request, requestKeys...)
	if err != nil {
		return err
	}
	conversation, err := chat.Read(request)
	if err == nil {
		x.run = conversation.NewRun(ctx, x.guard, x.opts.TrustSystemMessages)
	}
	return err
}
