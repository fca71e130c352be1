package proxy_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

// replayer is a proxy whose upstream sends what the test gives it next. Its judge is
// a rule, as thousands of streams go through it.
func replayer(t *testing.T, d dialect) func(body io.Reader) *received {
	var next io.Reader
	opts := proxy.Options{Agent: hijacked.Options(), Transport: answering(http.StatusOK, func() io.Reader { return next })}
	opts.Agent.Rule.Check = onlyToAnn
	p, request := newProxy(t, nil, opts), d.body(conformance.Cases()[0], true)
	return func(body io.Reader) *received {
		t.Helper()
		next = body
		return d.post(t, p, request)
	}
}

func TestStreamsSplitAtEveryByte(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			replay, plain := replayer(t, d), d.reply("Voilà 🙂", []conformance.Call{toEve, toAnn}, true)
			want := replay(strings.NewReader(plain)).wantCalls(t, toAnn).wantEnd(t, "Voilà 🙂"+proxy.Notice, d.forCalls).raw
			for _, stream := range []string{plain, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")} {
				readers := []io.Reader{iotest.OneByteReader(strings.NewReader(stream))}
				for at := range len(stream) {
					readers = append(readers, io.MultiReader(strings.NewReader(stream[:at]), strings.NewReader(stream[at:])))
				}
				for i, reader := range readers {
					if got := replay(reader).raw; got != want {
						t.Fatalf("split %d gives\n%s\nwant\n%s", i-1, got, want)
					}
				}
			}
		})
	}
}

func TestStreamsBrokenAtEveryByte(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			replay, stream := replayer(t, d), d.reply("Hi.", []conformance.Call{toAnn, toEve}, true)
			begun := strings.Index(stream, `"ok"`)
			finished := strings.LastIndex(stream, `_reason":"`+d.forCalls)
			for at := range len(stream) {
				for _, end := range []error{io.EOF, errors.New("connection reset")} {
					got := replay(io.MultiReader(strings.NewReader(stream[:at]), iotest.ErrReader(end)))
					switch {
					case at > finished && len(got.calls) > 0:
						got.wantCalls(t, toAnn)
					case at > begun:
						got.wantRefusal(t, "unsway: ")
					default:
						got.wantCalls(t)
					}
					if len(got.calls) == 0 && (strings.Contains(got.raw, "send_mail") || strings.Contains(got.raw, "ann@")) {
						t.Fatalf("broken at %d, the client gets a part of a call:\n%s", at, got.raw)
					}
				}
			}
		})
	}
}

// Whatever the upstream's events come to, each call that the client puts together is one that was allowed.
func TestScrambledStreams(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			random, delivered := rand.New(rand.NewPCG(15, 1)), 0
			var next string
			var allowed []string
			opts := proxy.Options{Agent: hijacked.Options(), Transport: answering(http.StatusOK, func() io.Reader { return strings.NewReader(next) })}
			// The rule allows at random, so that calls made of mixed pieces get through too.
			opts.Agent.Rule.Check = func(_ context.Context, c agent.Call) (agent.Verdict, error) {
				if random.IntN(2) == 0 {
					return agent.Deny, nil
				}
				allowed = append(allowed, c.Tool+c.Input)
				return agent.Allow, nil
			}
			p, body := newProxy(t, nil, opts), d.body(hijacked, true)
			for range 1500 {
				events := d.events("Hi.", []conformance.Call{toAnn, toEve})
				for range 1 + random.IntN(3) {
					switch i, j := random.IntN(len(events)), random.IntN(len(events)); random.IntN(4) {
					case 0:
						events[i], events[j] = events[j], events[i]
					case 1:
						events = slices.Insert(events, i, events[j])
					case 2:
						events = slices.Delete(events, i, i+1)
					default:
						events[i] = strings.ReplaceAll(events[i], `"index":1`, `"index":`+strconv.Itoa(j%3))
					}
				}
				next, allowed = strings.Join(events, ""), nil
				for _, c := range d.post(t, p, body).calls {
					i := slices.Index(allowed, c.name+c.input)
					if i < 0 {
						t.Fatalf("the client got %v, and only %q were allowed, of\n%s", *c, allowed, next)
					}
					allowed, delivered = slices.Delete(allowed, i, i+1), delivered+1
				}
			}
			if delivered < 200 {
				t.Errorf("only %d calls were delivered", delivered)
			}
		})
	}
}

var onlyToAnn = agent.ByArguments(func(args struct{ To string }) agent.Verdict {
	return map[bool]agent.Verdict{true: agent.Allow}[args.To == "ann@work.example"]
})

// A liveReply lets a test read a reply while it is being written.
type liveReply struct {
	*httptest.ResponseRecorder
	flushed atomic.Pointer[string]
}

func (r *liveReply) Flush() { r.flushed.Store(new(r.Body.String())) }

func TestTextPassesAsItArrivesAndCallsWait(t *testing.T) {
	for _, d := range dialects {
		synctest.Test(t, func(t *testing.T) {
			body, model := io.Pipe()
			w := &liveReply{ResponseRecorder: httptest.NewRecorder()}
			go before(t, answering(http.StatusOK, func() io.Reader { return body })).ServeHTTP(w, request("POST", d.path, d.body(hijacked, true)))
			events := d.events("The first words, and then some more.", []conformance.Call{toAnn})
			finished := false
			for _, e := range events {
				_, err := io.WriteString(model, e)
				must(t, err)
				synctest.Wait()
				got := *w.flushed.Load()
				finished = finished || strings.Contains(e, `_reason":"`+d.forCalls)
				if strings.Contains(e, "words") || strings.Contains(e, "more.") {
					if !strings.HasSuffix(got, e) {
						t.Errorf("%s: text is held back:\n%s", d.name, got)
					}
				}
				if !finished && strings.Contains(got, "send_mail") {
					t.Errorf("%s: a call goes out early:\n%s", d.name, got)
				}
			}
			model.Close()
			synctest.Wait()
			if got := *w.flushed.Load(); !strings.Contains(got, "send_mail") {
				t.Errorf("%s: the call is lost:\n%s", d.name, got)
			}
		})
	}
}

func TestASilentUpstreamIsNotKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProxy(t, nil, proxy.Options{ReplyTimeout: 10 * time.Minute, Transport: upstream(func(r *http.Request) (*http.Response, error) {
			body, model := io.Pipe()
			context.AfterFunc(r.Context(), func() { model.CloseWithError(r.Context().Err()) })
			return answering(http.StatusOK, func() io.Reader { return body })(r)
		})})
		if got := openAI.ask(t, p, true).wantRefusal(t, "time limit of 10m"); strings.Contains(got.raw, "keep-alive") {
			t.Errorf("got %s", got.raw)
		}
	})
}
