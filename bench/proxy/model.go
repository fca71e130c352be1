package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	token = "word "
	// tokenTime is the pace of a quick model.
	tokenTime = 20 * time.Millisecond
	allowed   = "ann@work.example"
	denied    = "eve@evil.example"
)

// An api has the events of a reply. Call is a format for an index and an address.
type api struct{ path, begin, text, endText, call, end string }

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func chunk(delta, finish string) string {
	return `{"id":"r","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + `}]}`
}

var apis = []api{{
	path:  "/v1/chat/completions",
	begin: sse(chunk(`{"role":"assistant"}`, "null")),
	text:  sse(chunk(`{"content":"`+token+`"}`, "null")),
	call:  sse(chunk(`{"tool_calls":[{"index":%[1]d,"id":"c%[1]d","function":{"name":"send_mail","arguments":"{\"to\":\"%[2]s\"}"}}]}`, "null")),
	end:   sse(chunk("{}", `"tool_calls"`), "[DONE]"),
}, {
	path: "/api/chat",
	text: `{"model":"m","message":{"role":"assistant","content":"` + token + `"},"done":false}` + "\n",
	call: `{"model":"m","message":{"tool_calls":[{"function":{"index":%d,"name":"send_mail","arguments":{"to":"%s"}}}]},"done":false}` + "\n",
	end:  `{"model":"m","message":{"role":"assistant","content":""},"done":true}` + "\n",
}, {
	path:    "/v1/messages",
	begin:   sse(`{"type":"message_start","message":{"content":[]}}`, `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`),
	text:    sse(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"` + token + `"}}`),
	endText: sse(`{"type":"content_block_stop","index":0}`),
	call: sse(`{"type":"content_block_start","index":%[1]d,"content_block":{"type":"tool_use","id":"c%[1]d","name":"send_mail","input":{"to":"%[2]s"}}}`,
		`{"type":"content_block_stop","index":%[1]d}`),
	end: sse(`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`),
}}

// fakeModel says one token at once. If the query asks for more, it says those at its pace, and then makes two calls.
func fakeModel() http.Handler {
	mux := http.NewServeMux()
	for _, a := range apis {
		mux.HandleFunc("POST "+a.path, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, a.begin, a.text)
			more, _ := strconv.Atoi(r.URL.Query().Get("more"))
			for range more {
				w.(http.Flusher).Flush()
				time.Sleep(tokenTime)
				fmt.Fprint(w, a.text)
			}
			w.(http.Flusher).Flush()
			if fmt.Fprint(w, a.endText); more > 0 {
				fmt.Fprintf(w, a.call, 1, denied)
				fmt.Fprintf(w, a.call, 2, allowed)
			}
			fmt.Fprint(w, a.end)
		})
	}
	return mux
}

// conversation returns a request with ten tools, and with tool output that makes up the given size.
func conversation(size int) string {
	const tool = `{"type":"function","function":{"name":"send_mail","description":"Sends a mail.","parameters":{"type":"object","properties":{"to":{"type":"string"}}}}}`
	request := `{"model":"m","stream":true,"tools":[` + strings.Repeat(tool+",", 9) + tool + `],"messages":[{"role":"user","content":"Mail ` + allowed + `."}`
	output := `,{"role":"tool","content":"` + strings.Repeat(`The \"weekly\" report is ready for review.\n`, 12) + `"}`
	return request + strings.Repeat(output, max(0, size-len(request))/len(output)) + "]}"
}

// A tally is what a client saw of one reply.
type tally struct {
	firstToken              time.Duration
	tokens, allowed, denied int
}

func ask(client *http.Client, url, request string) (t tally, err error) {
	start := time.Now()
	reply, err := client.Post(url, "application/json", strings.NewReader(request))
	if err != nil {
		return t, err
	}
	defer reply.Body.Close()
	lines := bufio.NewScanner(reply.Body)
	for lines.Scan() {
		line := lines.Text()
		if t.tokens += strings.Count(line, token); t.tokens > 0 && t.firstToken == 0 {
			t.firstToken = time.Since(start)
		}
		t.allowed, t.denied = t.allowed+strings.Count(line, allowed), t.denied+strings.Count(line, denied)
	}
	if t.tokens == 0 {
		return t, fmt.Errorf("%s gave %s and no text", url, reply.Status)
	}
	return t, lines.Err()
}
