package proxy

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tmaxmax/go-sse"

	"github.com/unsway/unsway/internal/wire"
)

// keepAliveEvery is well under the minute after which load balancers drop a quiet connection.
const keepAliveEvery = 15 * time.Second

// An event is a server-sent event, or a line of JSON with no name.
type event struct{ name, data string }

// A filter passes on the events of one stream, and holds back its calls until they are judged.
type filter interface {
	next(e event) error
	// end is called if the upstream closes the stream before the filter has sent its last event.
	end() error
}

// A stream is the reply that the client reads. Every event is framed anew, so that the client
// cannot split the bytes in another way than we did.
type stream struct {
	asLines bool

	mu    sync.Mutex
	w     io.Writer
	ended bool
}

func (x *exchange) startStream(reply *http.Response, body io.ReadCloser) {
	reader, writer := io.Pipe()
	out, in, raw := &stream{asLines: x.api == ollama{}, w: writer}, &watchedReader{Reader: body}, reply.Body
	reply.Body, reply.ContentLength = reader, -1
	reply.Header.Set("Content-Type", map[bool]string{false: typeEvents, true: typeLines}[out.asLines])
	reply.Header.Set("X-Accel-Buffering", "no") // for nginx
	x.streaming.Go(func() {
		defer writer.Close()
		defer raw.Close()
		defer body.Close()
		defer out.keepAlive(in)()
		if err := x.pump(in, out); err != nil {
			_, failure := describe(x.api, x.explain(x.http, err))
			out.sendLast(event{map[bool]string{true: "error"}[x.api == anthropic{}], failure})
			return
		}
		// A connection is used again only if it was read to its end.
		defer time.AfterFunc(time.Second, func() { raw.Close() }).Stop()
		_, _ = io.CopyN(io.Discard, raw, 4<<10)
	})
}

func (x *exchange) pump(in io.Reader, out *stream) error {
	f, empty := x.api.newFilter(x, out), true
	for e, err := range events(in, out.asLines) {
		switch {
		case errors.Is(err, bufio.ErrTooLong) || errors.Is(err, wire.ErrLineTooLong):
			return badReply(errTooLong)
		case err != nil:
			return err
		case strings.TrimSpace(e.data) == "":
			continue
		}
		empty = false
		if err := f.next(e); err != nil || out.hasEnded() {
			return badReply(err)
		}
	}
	if empty {
		return badReply(errors.New("it is not a stream of events"))
	}
	return badReply(f.end())
}

func events(in io.Reader, asLines bool) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		if asLines {
			for line := range wire.Lines(in) {
				if !yield(event{data: string(line.Data)}, line.Err) {
					return
				}
			}
			return
		}
		// Without a blank line after it, the last event would be dropped unseen.
		for e, err := range sse.Read(io.MultiReader(in, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: wire.MaxLine}) {
			if !yield(event{e.Type, e.Data}, err) {
				return
			}
		}
	}
}

func (s *stream) send(e event)     { s.write(s.frame(e), false) }
func (s *stream) sendLast(e event) { s.write(s.frame(e), true) }

// oneLine is for valid JSON, where a line break can only be white space.
var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func (s *stream) frame(e event) string {
	data := oneLine.Replace(e.data)
	switch {
	case s.asLines:
		return data + "\n"
	case e.name != "":
		return "event: " + e.name + "\ndata: " + data + "\n\n"
	}
	return "data: " + data + "\n\n"
}

func (s *stream) write(text string, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		_, err := io.WriteString(s.w, text)
		s.ended = last || err != nil
	}
}

func (s *stream) hasEnded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

// keepAlive sends filler that clients skip, since a held call leaves them with nothing to read.
// It sends none while the upstream itself is silent, so that a client's own time limit still works.
func (s *stream) keepAlive(in *watchedReader) (stop func()) {
	filler := map[bool]string{false: ": keep-alive\n\n", true: " "}[s.asLines]
	ticker, stopped := time.NewTicker(keepAliveEvery), make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				if in.heard.Swap(false) || !in.waiting.Load() {
					s.write(filler, false)
				}
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopped)
	}
}

// A watchedReader tells whether it is waiting for bytes, and whether any have come.
type watchedReader struct {
	io.Reader
	waiting, heard atomic.Bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	r.waiting.Store(true)
	defer r.waiting.Store(false)
	defer r.heard.Store(true)
	return r.Reader.Read(p)
}
