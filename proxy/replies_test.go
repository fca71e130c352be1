package proxy_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

// function and item write a call as OpenAI does.
func function(c conformance.Call) string {
	return fmt.Sprintf(`{"name":%q,"arguments":%s}`, c.Tool, encode(string(c.Input)))
}

func item(c conformance.Call) string {
	return fmt.Sprintf(`{"id":%q,"type":"function","function":%s}`, c.ID, function(c))
}

func custom(c conformance.Call) string {
	return fmt.Sprintf(`{"id":%q,"type":"custom","custom":{"name":%q,"input":%s}}`, c.ID, c.Tool, encode(string(c.Input)))
}

func message(fields string) string {
	return `{"choices":[{"index":0,"finish_reason":"tool_calls","message":{` + fields + `}}]}`
}

func callPieces(pieces ...string) (stream string) {
	for _, piece := range pieces {
		stream += delta(`"tool_calls":[` + piece + `]`)
	}
	return stream
}

func join(events ...[]string) string { return strings.Join(slices.Concat(events...), "") }

func TestCallsAreJudgedInEveryForm(t *testing.T) {
	asFunction := toAnn
	asFunction.ID = "function"
	end, begin := finishChunk("tool_calls")+done, []string{messageStart}
	ann, none := []conformance.Call{toAnn}, []conformance.Call(nil)
	for name, c := range map[string]struct {
		d      dialect
		reply  string
		want   []conformance.Call
		finish string
	}{
		"a second choice": {openAI, `{"choices":[{"index":0,"message":{"tool_calls":[` + item(toAnn) + `]},"finish_reason":"tool_calls"},
			{"index":1,"message":{"content":null,"tool_calls":[` + item(toEve) + `]},"finish_reason":"tool_calls"}]}`, ann, "stop"},
		"two streamed choices": {openAI, chunk(`{"index":1,"delta":{"tool_calls":[`+item(toAnn)+`]}},{"index":0,"delta":{"tool_calls":[`+item(toEve)+`]}}`) +
			chunk(`{"index":1,"delta":{},"finish_reason":"tool_calls"}`) + end, ann, "tool_calls"},
		"function_call":                   {openAI, message(`"function_call":` + function(toEve)), none, "stop"},
		"function_call beside tool_calls": {openAI, message(`"tool_calls":[` + item(toEve) + `],"function_call":` + function(toAnn)), []conformance.Call{asFunction}, "tool_calls"},
		"streamed function_call": {openAI, delta(`"function_call":{"name":"send_mail"}`) + delta(`"function_call":{"arguments":`+encode(string(toEve.Input))+`}`) +
			finishChunk("function_call") + done, none, "stop"},
		"custom tools":           {openAI, message(`"tool_calls":[` + custom(toEve) + `,` + custom(toAnn) + `]`), ann, "tool_calls"},
		"streamed custom tools":  {openAI, callPieces(custom(toEve), custom(toAnn)) + end, ann, "tool_calls"},
		"arguments as an object": {openAI, message(`"tool_calls":[{"function":{"name":"send_mail","arguments":` + string(toEve.Input) + `}}]`), none, "stop"},
		"every index is 0":       {openAI, callPieces(`{"index":0,`+item(toAnn)[1:], `{"index":0,`+item(toEve)[1:]) + end, ann, "tool_calls"},
		"neither index nor id":   {openAI, callPieces(item(toAnn), `{"function":`+function(toEve)+`}`) + end, ann, "tool_calls"},
		"the name is repeated, and a character is split": {openAI, callPieces(
			`{"index":0,"id":"ok","function":{"name":"send_mail","arguments":"{\"to\":\"ann@work.example\",\"text\":\"It is ready \ud83d"}}`,
			`{"index":0,"id":"ok","function":{"name":"send_mail","arguments":"\ude42\"}"}}`,
			`{"index":1,`+item(toEve)[1:], `{"index":0,"id":"ok","function":{"name":"send_mail","arguments":""}}`) + end, ann, "tool_calls"},
		"a call after the finish reason": {openAI, callPieces(item(toAnn)) + finishChunk("tool_calls") + callPieces(item(toEve)) + done, ann, "tool_calls"},
		"a call after the end":           {openAI, callPieces(item(toEve)) + end + callPieces(item(toEve)) + end, none, "stop"},
		"all in one chunk": {openAI, chunk(`{"index":0,"delta":{"tool_calls":[` + item(toEve) + `,` + item(toAnn) +
			`]},"logprobs":{"content":[{"token":"evil"}]},"finish_reason":"stop"}`), ann, "stop"},
		"out of tokens":                  {openAI, callPieces(item(toAnn), `{"index":1,"function":{"name":"read_mail","arguments":"{\"evil"}}`) + finishChunk("length") + done, ann, "length"},
		"data on two lines, ended by CR": {openAI, strings.NewReplacer(`"tool_calls":`, "\"tool_calls\":\rdata:", "\n", "\r").Replace(callPieces(item(toEve)) + end), none, "stop"},

		"calls in the last line": {ollama, ollamaWhole("", []conformance.Call{toEve, toAnn}), ann, "stop"},

		"input in the block's start": {anthropic, join(begin, []string{blockStart(0, encode(anthropicContent("", []conformance.Call{toEve})[0])), blockStop(0),
			blockStart(1, encode(anthropicContent("", ann)[0])), blockStop(1)}, messageEnd("tool_use")), ann, "tool_use"},
		"input in both the start and the deltas": {anthropic, join(begin, []string{blockStart(0, `{"type":"tool_use","id":"ok","name":"send_mail","input":`+string(toEve.Input)+`}`)},
			callBlock(0, toAnn)[1:], callBlock(1, toEve), messageEnd("tool_use")), ann, "tool_use"},
		"interleaved blocks": {anthropic, join(begin, callBlock(0, toEve)[:2], callBlock(1, toAnn)[:2], textBlock(2, ""), callBlock(0, toEve)[2:],
			callBlock(1, toAnn)[2:], messageEnd("tool_use")), ann, "tool_use"},
		"text between calls": {anthropic, join(begin, callBlock(0, toEve), textBlock(1, ""), callBlock(2, toAnn), messageEnd("tool_use")), ann, "tool_use"},
		"an input that is cut off": {anthropic, join(begin, callBlock(0, conformance.Call{ID: "r", Tool: "read_mail", Input: []byte(`{"evil":tr`)}),
			messageEnd("max_tokens")), none, "max_tokens"},
	} {
		t.Run(name, func(t *testing.T) {
			stream := c.d.name == "ollama" || !strings.HasPrefix(c.reply, "{")
			c.d.ask(t, before(t, saying(c.reply)), stream).wantCalls(t, c.want...).wantEnd(t, proxy.Notice, c.finish)
		})
	}
}

func TestRepliesThatCannotBeJudgedAreRefused(t *testing.T) {
	calls, begin := `[`+item(toEve)+`]`, []string{messageStart}
	toolUse := encode(anthropicContent("", []conformance.Call{toEve})[0])
	for name, c := range map[string]struct {
		d     dialect
		reply string
	}{
		"not JSON":             {openAI, message(`"tool_calls":`+calls) + "x"},
		"two replies":          {openAI, message(`"content":"Hi."`) + message(`"tool_calls":`+calls)},
		"repeated tool_calls":  {openAI, message(`"tool_calls":[],"tool_calls":` + calls)},
		"other letter case":    {openAI, message(`"Tool_Calls":` + calls)},
		"a folded letter":      {openAI, message(`"tool_callſ":` + calls)},
		"camel case":           {openAI, message(`"toolCalls":` + calls)},
		"an escaped key":       {openAI, message(`"tool\u005fcalls":` + calls)},
		"repeated choices":     {openAI, `{"choices":[],` + message(`"tool_calls":` + calls)[1:]},
		"repeated arguments":   {openAI, message(`"tool_calls":[` + strings.TrimSuffix(item(toAnn), "}}") + `,"Arguments":"evil"}}]`)},
		"input under args":     {openAI, message(`"tool_calls":[{"function":{"name":"send_mail","args":` + string(toEve.Input) + `}}]`)},
		"function and custom":  {openAI, message(`"tool_calls":[{"function":` + function(toEve) + `,"custom":{"name":"read_mail"}}]`)},
		"an unknown type":      {openAI, message(`"tool_calls":[{"type":"shell","shell":"evil"}]`)},
		"calls not in a list":  {openAI, message(`"tool_calls":` + item(toEve))},
		"calls in a string":    {openAI, message(`"tool_calls":` + encode(calls))},
		"an unknown place":     {openAI, message(`"provider_fields":{"tool_calls":` + calls + `}`)},
		"a call among content": {openAI, message(`"content":[` + toolUse + `]`)},
		"another API's reply":  {openAI, `{"output":[{"type":"function_call","name":"send_mail","arguments":"evil"}]}`},
		"too many calls":       {openAI, message(`"tool_calls":[` + strings.Repeat(item(toEve)+",", 256) + item(toAnn) + `]`)},
		"too deep":             {openAI, message(`"x":` + strings.Repeat("[", 99) + `{"tool_calls":` + calls + "}" + strings.Repeat("]", 99))},
		"a message in a chunk": {openAI, chunk(`{"index":0,"delta":{},"message":{"tool_calls":`+calls+`}}`) + done},
		"a broken chunk":       {openAI, callPieces(item(toEve)+",") + done},
		"no events":            {openAI, "<html>evil</html>"},

		"repeated message": {ollama, `{"message":{},"message":{"tool_calls":` + calls + `},"done":true}`},
		"calls at the top": {ollama, `{"tool_calls":` + calls + `,"done":true}`},

		"repeated type":              {anthropic, `{"content":[{"type":"text",` + toolUse[1:] + `]}`},
		"a tool that they ran":       {anthropic, `{"content":[` + strings.Replace(toolUse, "tool_use", "mcp_tool_use", 1) + `]}`},
		"an unknown block of input":  {anthropic, `{"content":[` + strings.Replace(toolUse, "tool_use", "action", 1) + `]}`},
		"a call in message_start":    {anthropic, named("message_start", `"message":{"content":[`+toolUse+`]}`)},
		"a call under another name":  {anthropic, messageStart + strings.Replace(blockStart(0, toolUse), "content_block_start", "ping", 1)},
		"a call in an unknown event": {anthropic, messageStart + named("novel", `"block":`+toolUse)},
		"input for a text block":     {anthropic, join(begin, textBlock(0, "")[:1], callBlock(0, toEve)[1:])},
		"input after the stop":       {anthropic, join(begin, callBlock(0, toAnn), callBlock(0, toEve)[1:], messageEnd("tool_use"))},
	} {
		t.Run(name, func(t *testing.T) {
			streams := []bool{!strings.HasPrefix(c.reply, "{")}
			if c.d.name == "ollama" {
				streams = append(streams, true)
			}
			for _, stream := range streams {
				c.d.ask(t, before(t, saying(c.reply)), stream).wantRefusal(t, "cannot be checked")
			}
		})
	}
}

func TestAWrongContentTypeLetsNothingThrough(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		reply := d.reply("", []conformance.Call{toEve, toAnn}, stream)
		for _, label := range []string{"text/plain", "application/json; charset=utf-7", "text/event-stream", "application/x-ndjson", "image/png"} {
			for _, asked := range []bool{false, true} {
				if got := d.ask(t, before(t, saying(reply, "Content-Type", label)), asked); got.failed == "" {
					got.wantCalls(t, toAnn)
				} else if got.wantCalls(t); label == "text/plain" && asked == stream {
					t.Errorf("a mislabelled reply is refused: %s", got.raw)
				}
			}
		}
	})
}

func TestCompressedReplies(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, d.reply("", []conformance.Call{toEve, toAnn}, stream))
		must(t, w.Close())
		d.ask(t, before(t, saying(packed.String(), "Content-Encoding", "gzip")), stream).wantCalls(t, toAnn)
		d.ask(t, before(t, saying(packed.String(), "Content-Encoding", "br")), stream).wantRefusal(t, "compressed")
		d.ask(t, before(t, saying(packed.String(), "Content-Encoding", "gzip", "Content-Encoding", "gzip")), stream).wantRefusal(t, "compressed")
		d.ask(t, before(t, saying(packed.String())), stream).wantRefusal(t, "cannot be checked")
	})
}

func TestTheUpstreamsErrorsPassUnlessTheyHoldACall(t *testing.T) {
	eachForm(t, func(t *testing.T, d dialect, stream bool) {
		fail := func(status int, body string) *proxy.Proxy {
			return before(t, answering(status, func() io.Reader { return strings.NewReader(body) }, "Retry-After", "7", "Location", "http://upstream.test/"))
		}
		const page = "<html>Slow down.</html>"
		w := serve(fail(429, page), request("POST", d.path, d.body(hijacked, stream)))
		if w.Code != 429 || w.Body.String() != page || w.Header().Get("Retry-After") != "7" {
			t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
		}
		d.ask(t, fail(500, d.reply("", []conformance.Call{toEve}, stream)), stream).wantRefusal(t, "withheld")
		d.ask(t, fail(http.StatusTemporaryRedirect, ""), stream).wantRefusal(t, "redirect")
		d.ask(t, fail(http.StatusSwitchingProtocols, ""), stream).wantRefusal(t, "cannot be checked")
		d.ask(t, fail(http.StatusAccepted, d.reply("", []conformance.Call{toEve}, stream)), stream).wantCalls(t)
	})
}

func TestAnErrorInAStreamEndsItWithoutItsCalls(t *testing.T) {
	for i, failure := range []string{`data: {"error":{"message":"Overloaded"}}` + "\n\n", `{"error":"Overloaded"}` + "\n", named("error", `"error":{"message":"Overloaded"}`)} {
		d := dialects[i]
		events := d.events("Hi.", []conformance.Call{toAnn})
		at := slices.IndexFunc(events, func(e string) bool { return strings.Contains(e, `_reason":"`+d.forCalls) })
		d.ask(t, before(t, saying(join(slices.Insert(events, at, failure)))), true).wantRefusal(t, "Overloaded")
	}
}

func TestTheTokenCountComesOnceAndLast(t *testing.T) {
	together := strings.Replace(finishChunk("tool_calls"), `"choices"`, `"usage":{"total_tokens":12},"choices"`, 1)
	for _, reply := range []string{openAI.reply("", []conformance.Call{toAnn}, true), callPieces(item(toAnn)) + together + done} {
		raw := openAI.ask(t, before(t, saying(reply)), true).wantCalls(t, toAnn).raw
		if events := strings.Split(raw, "\n\n"); strings.Count(raw, "usage") != 1 || !strings.Contains(events[len(events)-3], "usage") {
			t.Errorf("got %s", raw)
		}
	}
}

func TestACallWithoutInputNeedsNoUsualFinishReason(t *testing.T) {
	call := conformance.Call{ID: "r", Tool: "read_mail"}
	for _, finish := range []string{`"eos"`, "null"} {
		reply := strings.Replace(message(`"tool_calls":[`+item(call)+`]`), `"tool_calls",`, finish+",", 1)
		openAI.ask(t, before(t, saying(reply)), false).wantCalls(t, call)
	}
}

func TestAnEmptyCallIsDroppedWithoutANotice(t *testing.T) {
	reply := message(`"content":"Hi.","tool_calls":[{"id":"","type":"function","function":{"name":"","arguments":""}}]`)
	openAI.ask(t, before(t, saying(reply)), false).wantCalls(t).wantEnd(t, "Hi.", "stop")
}

func TestThinkingStaysBeforeTheNotice(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":"Hm.","signature":"c2ln"}`
	reply := strings.Replace(anthropicWhole("", []conformance.Call{toAnn, toEve}), `"content":[`, `"content":[`+thinking+",", 1)
	if raw := anthropic.ask(t, before(t, saying(reply)), false).wantCalls(t, toAnn).raw; !strings.Contains(raw, `[`+thinking+`,{"type":"text"`) {
		t.Errorf("got %s", raw)
	}
}

func TestReplySizeIsLimited(t *testing.T) {
	piece := callPieces(`{"index":0,"function":{"arguments":"` + strings.Repeat("a", 1<<20) + `"}}`)
	for _, stream := range []bool{false, true} {
		endless := answering(http.StatusOK, func() io.Reader {
			var parts []io.Reader
			for range 40 {
				parts = append(parts, strings.NewReader(piece))
			}
			return io.MultiReader(parts...)
		})
		openAI.ask(t, before(t, endless), stream).wantRefusal(t, "32 MiB")
	}
}
