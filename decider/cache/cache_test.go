package cache_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unsway/unsway/decider/cache"
	ts "github.com/unsway/unsway/decider/internal/testserver"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

func Example() {
	model := gate.DeciderFunc(func(context.Context, gate.Query) ([]float64, error) { return []float64{0.9, 0.1}, nil })
	cached, err := cache.New(model, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer cached.Close()

	q := gate.Query{Scene: "[MAIL]\nYou have won!", Question: "Is this spam?", Options: []string{"yes", "no"}}
	for range 3 {
		if _, err := cached.Decide(context.Background(), q); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%+v\n", cached.Stats())
	// Output: {Hits:2 Misses:1}
}

// model gives each scene an answer of its own.
type model struct{ identity string }

func (m *model) Identity(context.Context) (string, error) {
	if m.identity == "unknown" {
		return "", errors.New("busy")
	}
	return m.identity, nil
}

func (m *model) Decide(_ context.Context, q gate.Query) (gate.Answer, error) {
	probs := make([]float64, len(q.Options))
	probs[0] = float64(crc32.ChecksumIEEE([]byte(q.Scene))%1024) / 1024
	probs[1] = 1 - probs[0]
	return gate.Answer{Probs: probs, Tokens: len(q.Scene)}, nil
}

type batcher struct {
	model
	sizes []int
}

func (b *batcher) DecideBatch(ctx context.Context, qs []gate.Query) (answers []gate.Answer, err error) {
	b.sizes = append(b.sizes, len(qs))
	for _, q := range qs {
		answers = append(answers, ts.Must(b.Decide(ctx, q)))
	}
	return answers, nil
}

func queries(from, to int) (qs []gate.Query) {
	for i := from; i < to; i++ {
		qs = append(qs, ts.WithScene(fmt.Sprint("private text ", i)))
	}
	return qs
}

// misses asks c, checks the answers against the model's, and returns how many were not cached.
func misses(t *testing.T, c *cache.Decider, qs ...gate.Query) int {
	t.Helper()
	before := c.Stats().Misses
	answers, err := c.DecideBatch(t.Context(), qs)
	if err != nil {
		t.Fatal(err)
	}
	for i, a := range answers {
		if want := ts.Must(new(model).Decide(t.Context(), qs[i])); !slices.Equal(a.Probs, want.Probs) || a.Tokens != want.Tokens {
			t.Errorf("%q: got %v, want %v", qs[i].Scene, a, want)
		}
		a.Probs[0] = -1 // a caller may do as it likes with an answer
	}
	return c.Stats().Misses - before
}

func TestConformance(t *testing.T) { gatetest.TestDecider(t, ts.Must(cache.New(&model{}, nil))) }

func TestKeyHoldsTheWholeQueryButNotAffinity(t *testing.T) {
	c := ts.Must(cache.New(&model{}, nil))
	qs := []gate.Query{
		{Scene: "ab", Question: "c", Options: []string{"x", "y"}},
		{Scene: "a", Question: "bc", Options: []string{"x", "y"}},
		{Scene: "ab", Question: "d", Options: []string{"x", "y"}},
		{Scene: "ab", Question: "c", Options: []string{"y", "x"}},
		{Scene: "ab", Question: "c", Options: []string{"xy", ""}},
		{Scene: "ab", Question: "c", Options: []string{"x", "y", ""}},
	}
	first := misses(t, c, qs...)
	qs[0].Affinity = "other"
	if again := misses(t, c, qs...); first != len(qs) || again != 0 {
		t.Errorf("%d misses, then %d", first, again)
	}
}

func TestReplacedModelIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &model{"old"}
		c := ts.Must(cache.New(m, nil))
		misses(t, c, ts.Query)
		m.identity = "new"
		time.Sleep(time.Minute)
		if misses(t, c, ts.Query) != 1 {
			t.Error("the old model's answer was used")
		}
		m.identity = "unknown"
		time.Sleep(time.Minute)
		if misses(t, c, ts.Query)+misses(t, c, ts.Query) != 2 {
			t.Error("the cache answered for a model that it could not identify")
		}
	})
}

func TestBatchesStayBatches(t *testing.T) {
	b := &batcher{}
	c := ts.Must(cache.New(b, nil))
	misses(t, c, queries(0, 3)...)
	misses(t, c, append(queries(0, 5), queries(4, 5)...)...)
	if !slices.Equal(b.sizes, []int{3, 2}) || !c.Batches() || ts.Must(cache.New(&model{}, nil)).Batches() {
		t.Errorf("batches of %v", b.sizes)
	}
}

func TestFailuresAreNotRemembered(t *testing.T) {
	replies := [][]float64{nil, {math.NaN(), 1}, {1}, {0, 0}, {1, 0}}
	c := ts.Must(cache.New(gate.DeciderFunc(func(context.Context, gate.Query) ([]float64, error) {
		reply := replies[0]
		if replies = replies[1:]; reply == nil {
			return nil, gate.ErrTooLong
		}
		return reply, nil
	}), nil))
	for _, want := range []error{gate.ErrTooLong, gate.ErrInvalidAnswer, gate.ErrInvalidAnswer, gate.ErrInvalidAnswer, nil, nil} {
		if _, err := c.Decide(t.Context(), ts.Query); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c, qs := ts.Must(cache.New(&model{}, &cache.Options{MaxEntries: 2})), queries(0, 3)
	for step, s := range []struct{ query, misses int }{{0, 1}, {1, 1}, {0, 0}, {2, 1}, {0, 0}, {1, 1}} {
		if got := misses(t, c, qs[s.query]); got != s.misses {
			t.Errorf("step %d: %d misses", step, got)
		}
	}
}
