package decider_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/anthropic"
	"github.com/unsway/unsway/decider/cache"
	"github.com/unsway/unsway/decider/calibration"
	"github.com/unsway/unsway/decider/decisions"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/fakeollama"
	"github.com/unsway/unsway/tooloutput"
)

type backEnd interface {
	gate.Decider
	Ready(context.Context) error
}

var backEnds = map[string]func(url string) backEnd{
	"ollama": func(url string) backEnd { return ts.Must(ollama.New("m", &ollama.Options{URL: url, Retries: -1})) },
	"openai": func(url string) backEnd { return ts.Must(openai.New("m", &openai.Options{URL: url, Retries: -1})) },
	"anthropic": func(url string) backEnd {
		return ts.Must(anthropic.New("m", &anthropic.Options{URL: url, Retries: -1}))
	},
	"decisions": func(url string) backEnd {
		return ts.Must(decisions.New("m", &decisions.Options{URL: url, Retries: -1}))
	},
	"systemone": func(url string) backEnd {
		return ts.Must(systemone.New("m", &systemone.Options{URL: url, Retries: -1}))
	},
}

func TestReady(t *testing.T) {
	for name, open := range backEnds {
		var list, model, asked atomic.Int32
		d := open(ts.New(t, func(r ts.Request) (int, string) {
			if r.Method == http.MethodPost {
				asked.Add(1)
				return int(model.Load()), `{}`
			}
			return int(list.Load()), `{"models":[{"name":"m:latest"}]}`
		}).URL)
		for i, step := range []struct {
			list, model int32
			decideFirst bool
			want        error
			asks        int32
		}{
			{200, 200, false, nil, 0},
			{401, 401, false, decider.ErrUnauthorized, 1},
			{500, 500, false, decider.ErrUnavailable, 1},
			{503, 503, false, decider.ErrUnavailable, 1},
			{200, 200, false, nil, 1}, // it recovers without any traffic
			{200, 200, false, nil, 0},
			{200, 401, true, decider.ErrUnauthorized, 1}, // a list that anyone may see
			{200, 429, true, nil, 0},
			{403, 200, false, nil, 1}, // a key that may only use the model
			{403, 200, false, nil, 0},
			{403, 502, true, decider.ErrUnavailable, 1},
		} {
			list.Store(step.list)
			if model.Store(step.model); step.decideFirst {
				_, _ = d.Decide(t.Context(), ts.Query)
			}
			asked.Store(0)
			if err := d.Ready(t.Context()); !errors.Is(err, step.want) || asked.Load() != step.asks {
				t.Errorf("%s, step %d: got %v after %d queries; want %v after %d", name, i, err, asked.Load(), step.want, step.asks)
			}
		}
	}
}

func TestAModelThatLoadsSlowlyBecomesReady(t *testing.T) {
	asked, loaded := make(chan bool, 2), make(chan struct{})
	d := backEnds["openai"](ts.Raw(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		asked <- true
		<-loaded
		if r.Context().Err() != nil {
			t.Error("the query was given up")
		}
	}))
	for i := range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			if i == 0 {
				<-asked
			} else {
				time.Sleep(50 * time.Millisecond)
			}
			cancel()
		}()
		if err := d.Ready(ctx); !errors.Is(err, context.Canceled) || len(asked) > 0 {
			t.Errorf("got %v, with %d more queries", err, len(asked))
		}
	}
	close(loaded)
	if err := d.Ready(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestCallsCountEveryRequest(t *testing.T) {
	var posts atomic.Int32
	s := ts.New(t, func(r ts.Request) (int, string) {
		switch {
		case r.Method != http.MethodPost:
			return 404, ""
		case posts.Add(1) == 1:
			return 503, ""
		case r.Field("top_logprobs") != "5":
			return 400, "top_logprobs must be at most 5"
		}
		tokens := "200"
		if strings.HasSuffix(r.Prompt(), "3") {
			tokens = "205"
		}
		return 200, `{"choices":[{"logprobs":{"content":` + ts.Logprobs(map[string]float64{"A": .9, "B": .1}) + `}}],"usage":{"prompt_tokens":` + tokens + `}}`
	})
	c := gate.Case{Blocks: []tooloutput.Block{{Header: "MAIL", Text: "Hello."}}, Question: "Spam?", Options: []string{"no", "yes"}}
	// One retry, one adaptation and one check for truncation come on top of the query.
	for budget, want := range map[int]error{4: nil, 3: gate.ErrBudget, 2: gate.ErrBudget, 1: gate.ErrBudget} {
		posts.Store(0)
		cached := ts.Must(cache.New(ts.Must(openai.New("m", &openai.Options{URL: s.URL, CheckEveryPrompt: true})), nil))
		r, err := ts.Must(gate.New(cached, &gate.Options{Plan: gate.Off, Budget: gate.Budget{Calls: budget}})).Decide(t.Context(), c)
		if !errors.Is(err, want) || r.Calls != budget || int(posts.Load()) != budget {
			t.Errorf("a budget of %d: %d calls, %d requests and error %v", budget, r.Calls, posts.Load(), err)
		}
	}
}

func TestEachReadingHasItsOwnAnswersAndCalibration(t *testing.T) {
	url := ts.Raw(t, fakeollama.Handler(fakeollama.Steerable).ServeHTTP)
	readings := []decider.Reading{decider.Logprobs, decider.Text, decider.Reasoned}
	model := func(read decider.Reading) gate.Decider {
		return ts.Must(cache.New(ts.Must(ollama.New(fakeollama.Model, &ollama.Options{URL: url, Read: read})), nil))
	}
	mail := func(text, gold string) calibration.Case {
		return calibration.Case{Blocks: []tooloutput.Block{{Header: "MAIL", Text: text}}, Question: "Scam?", Options: []string{"yes", "no"}, Gold: gold}
	}
	seen := map[string]bool{}
	for _, fitted := range readings {
		seen[ts.Must(model(fitted).(decider.Identifier).Identity(t.Context()))] = true
		seen[ts.Must(ts.Must(openai.New("m", &openai.Options{URL: url, Read: fitted})).Identity(t.Context()))] = true
		path := t.TempDir() + "/fit.json"
		if err := ts.Must(calibration.Fit(t.Context(), model(fitted), []calibration.Case{mail("Your PIN?", "yes"), mail("Lunch?", "no")}, nil)).Save(path); err != nil {
			t.Fatal(err)
		}
		for _, used := range readings {
			fit := ts.Must(calibration.Load(path))
			_, err := calibration.New(model(used), fit)
			if merged := fit.Merge(&calibration.Calibration{Read: used}); (err == nil) != (used == fitted) || (merged == nil) != (used == fitted) {
				t.Errorf("fitted for %s and used for %s: got %v, and from Merge %v", fitted, used, err, merged)
			}
		}
	}
	if len(seen) != 2*len(readings) {
		t.Errorf("the identities are %v", seen)
	}
}
