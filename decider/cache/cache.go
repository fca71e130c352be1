// Package cache remembers a decider's answers, in memory and if asked on disk, so that a
// repeated question, or the rerun of an experiment, costs no model time.
//
// An answer is keyed by the query and by the decider's decider.Identifier identity. Only
// a hash of them is stored, never the text. Errors are not remembered.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/unsway/unsway/decider/internal/wrap"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/control"
)

const (
	defaultMaxEntries = 100_000
	// identityAge is how long a model that was replaced under its name can go unnoticed.
	identityAge = time.Minute
)

// errClosed is the error of a decider that was closed.
var errClosed = errors.New("cache: closed")

// Options are a cache's settings. The zero value is the default.
type Options struct {
	// Path is the cache's file, which is created if need be. Processes and models can share
	// one. Empty means memory only.
	Path string
	// MaxEntries bounds the answers kept; the least recently used go first. The default is
	// 100,000. The file holds up to twice as many.
	MaxEntries int
	// Identity is added to the decider's own. A decider that is no decider.Identifier needs
	// one to be cached on disk: change it whenever the decider's answers would change.
	Identity string
}

// Stats counts queries since the cache was made.
type Stats struct {
	// Hits were answered from the cache, and Misses were passed on.
	Hits, Misses int
}

type key [sha256.Size]byte

// A Decider answers from the cache or else from the decider that it wraps. It is safe for
// concurrent use. A cached answer keeps its token count, so that a rerun gives the same result.
type Decider struct {
	inner gate.Decider
	extra string

	mu         sync.Mutex
	answers    *simplelru.LRU[key, gate.Answer]
	file       *file
	fileErr    error
	closed     bool
	stats      Stats
	identity   string
	identified time.Time
}

// New wraps d. Nil options mean the defaults.
func New(d gate.Decider, opts *Options) (*Decider, error) {
	o := *cmp.Or(opts, &Options{})
	if d == nil {
		return nil, errors.New("cache: no decider")
	}
	if o.Path != "" && o.Identity == "" && !wrap.Identifies(d) {
		return nil, fmt.Errorf("cache: a %T cannot say which model it is, so its answers could be taken for another's; set Options.Identity", d)
	}
	limit := cmp.Or(o.MaxEntries, defaultMaxEntries)
	answers, err := simplelru.NewLRU[key, gate.Answer](limit, nil)
	if err != nil {
		return nil, fmt.Errorf("cache: MaxEntries: %w", err)
	}
	c := &Decider{inner: d, extra: o.Identity, answers: answers}
	if o.Path != "" {
		if c.file, err = openFile(o.Path, limit, answers); err != nil {
			return nil, fmt.Errorf("cache: %w", err)
		}
	}
	return c, nil
}

// Decide answers one query.
func (c *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	return wrap.One(c.DecideBatch(ctx, []gate.Query{q}))
}

// DecideBatch passes on only the queries that are not cached, each once, and as one batch if
// the wrapped decider takes batches.
func (c *Decider) DecideBatch(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	identity, err := c.Identity(ctx)
	if err != nil {
		return c.bypass(ctx, qs)
	}
	keys := make([]key, len(qs))
	for i, q := range qs {
		keys[i] = keyOf(identity, q)
	}
	known, missing, err := c.lookUp(keys)
	if err != nil {
		return nil, err
	}
	asked := make([]gate.Query, len(missing))
	for i, at := range missing {
		asked[i] = qs[at]
	}
	err = wrap.Ask(ctx, c.inner, asked, func(i int, a gate.Answer) {
		known[keys[missing[i]]] = a
		c.remember(keys[missing[i]], a)
	})
	if err != nil {
		return nil, err
	}
	answers := make([]gate.Answer, len(qs))
	for i, k := range keys {
		answers[i] = gate.Answer{Probs: slices.Clone(known[k].Probs), Tokens: known[k].Tokens}
	}
	return answers, nil
}

// bypass asks a model that cannot be identified just now. It may have changed, so the cache
// is neither read nor written.
func (c *Decider) bypass(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	c.mu.Lock()
	closed := c.closed
	c.stats.Misses += len(qs)
	c.mu.Unlock()
	if closed {
		return nil, errClosed
	}
	answers := make([]gate.Answer, len(qs))
	if err := wrap.Ask(ctx, c.inner, qs, func(i int, a gate.Answer) { answers[i] = a }); err != nil {
		return nil, err
	}
	return answers, nil
}

// lookUp returns the cached answers, and the position of the first use of every other key.
func (c *Decider) lookUp(keys []key) (known map[key]gate.Answer, missing []int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, nil, errClosed
	}
	if slices.ContainsFunc(keys, func(k key) bool { return !c.answers.Contains(k) }) {
		c.useFile((*file).catchUp)
	}
	known = make(map[key]gate.Answer, len(keys))
	for i, k := range keys {
		if _, seen := known[k]; seen {
			continue
		}
		a, ok := c.answers.Get(k)
		if known[k] = a; !ok {
			missing = append(missing, i)
		}
	}
	c.stats.Hits += len(keys) - len(missing)
	c.stats.Misses += len(missing)
	return known, missing, nil
}

func (c *Decider) remember(k key, a gate.Answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers.Add(k, a)
	c.useFile(func(f *file) error { return f.add(k, a) })
}

// useFile saves a failure of the file for Close to report, so that a full disk does not fail a query that the
// model has answered.
func (c *Decider) useFile(do func(*file) error) {
	if c.file == nil || c.closed {
		return
	}
	if err := do(c.file); c.fileErr == nil {
		c.fileErr = err
	}
}

// Identity returns the identity under which answers are kept just now.
func (c *Decider) Identity(ctx context.Context) (string, error) {
	c.mu.Lock()
	identity, fresh := c.identity, time.Since(c.identified) < identityAge
	c.mu.Unlock()
	if fresh {
		return identity, nil
	}
	identity, err := wrap.Identity(ctx, c.inner)
	if err != nil {
		return "", err
	}
	identity = fmt.Sprintf("%q %s", c.extra, identity)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.identity, c.identified = identity, time.Now()
	return identity, nil
}

// keyOf puts each part's length before it, so that no two queries hash the same bytes.
func keyOf(identity string, q gate.Query) key {
	data := make([]byte, 0, len(identity)+len(q.Scene)+256)
	parts := append([]string{identity, q.Scene, q.Question}, q.Options...)
	// Earlier releases let these control tokens reach the model, so their cached answers about such a text
	// must not be used.
	for _, part := range parts[1:] {
		parts[0] += strings.Join(control.Added(part), "")
	}
	for _, part := range parts {
		data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
	}
	return sha256.Sum256(data)
}

// Batches reports whether the wrapped decider gains from batches.
func (c *Decider) Batches() bool { return wrap.Batches(c.inner) }

// Unwrap returns the decider that the cache wraps.
func (c *Decider) Unwrap() gate.Decider { return c.inner }

// Stats returns the counts so far.
func (c *Decider) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// Close releases the file, and reports the first failure to read or write it since [New].
// Answers are saved as they come, so a process that never calls Close loses none. The
// wrapped decider stays open.
func (c *Decider) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.useFile((*file).close)
	c.closed = true
	if c.fileErr != nil {
		return fmt.Errorf("cache: some answers may not be saved: %w", c.fileErr)
	}
	return nil
}
