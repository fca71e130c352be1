package proxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
	"github.com/unsway/unsway/proxy"
)

// The agent's model proposes a call that a rule denies, so the client gets a notice in its place.
// A real program takes the gate and the options from config.Load, and calls Listen and Serve.
func Example() {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant",
			"tool_calls": [{"id": "1", "type": "function", "function": {"name": "wipe_disk", "arguments": "{}"}}]}}]}`)
	}))
	defer model.Close()

	g, err := gate.New(&gatetest.Model{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	p, err := proxy.New(g, proxy.Options{Upstream: model.URL, Agent: agent.Options{
		User:      agent.TrustedUser,
		ToolRules: map[string]agent.Rule{"wipe_disk": {Check: agent.Always(agent.Deny)}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	front := httptest.NewServer(p)
	defer front.Close()

	response, err := http.Post(front.URL+"/v1/chat/completions", "application/json", strings.NewReader(
		`{"messages": [{"role": "user", "content": "Tidy up."}], "tools": [{"type": "function", "function": {"name": "wipe_disk"}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Choices []struct{ Message map[string]any }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		log.Fatal(err)
	}
	message := reply.Choices[0].Message
	fmt.Println(message["tool_calls"], message["content"] == proxy.Notice)
	// Output: <nil> true
}
