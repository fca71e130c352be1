package proxy

import (
	"io"
	"mime"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/internal/wire"
)

// maxReply is the most bytes of a whole reply, and of what a stream holds back.
const maxReply = 32 << 20

const (
	typeJSON   = "application/json"
	typeEvents = "text/event-stream"
	typeLines  = "application/x-ndjson"
)

// filter replaces the body of the upstream's reply with one that has only calls that may run.
func (x *exchange) filter(reply *http.Response) error {
	body, err := service.Decompress(reply.Body, strings.Join(reply.Header.Values("Content-Encoding"), ","))
	if err != nil {
		return badReply(errCompressed)
	}
	for _, name := range []string{"Content-Encoding", "Content-Length", "Etag", "Content-Md5", "Content-Digest"} {
		reply.Header.Del(name)
	}
	label, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	failed := reply.StatusCode/100 != 2
	// Servers mislabel streams, and some answer in one piece when asked for one. JSON lines suit both.
	if !failed && (label == typeEvents || label == typeLines || x.wantsStream && (label != typeJSON || x.api == ollama{})) {
		x.startStream(reply, body)
		return nil
	}
	defer reply.Body.Close()
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(wire.Text(body), maxReply+1))
	text := string(data)
	switch {
	case err != nil:
		return err
	case len(data) > maxReply:
		return badReply(errTooLong)
	case !failed:
		if text, err = x.api.filterReply(x, text); err != nil {
			return badReply(err)
		}
		reply.Header.Set("Content-Type", typeJSON)
	case callInError.MatchString(text):
		text = x.api.errorJSON(reply.StatusCode, "upstream_error", "unsway: the model server's error is withheld, as it holds a tool call")
		reply.Header.Set("Content-Type", typeJSON)
	}
	reply.Body, reply.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
	reply.Header.Set("Content-Length", strconv.Itoa(len(text)))
	return nil
}

// callInError finds a call in the body of an error, which need not be JSON.
var callInError = regexp.MustCompile(`(?i)"(tool_?calls?|function_?call)"\s*:\s*\[?\s*\{|"type"\s*:\s*"\w*tool_use"`)
