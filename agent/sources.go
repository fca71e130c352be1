package agent

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/unsway/unsway/agent/internal/trace"
)

const (
	// cachedBytes is how much text a guard keeps indexed.
	cachedBytes = 16 << 20
	// entryBytes is the least size that is counted for one text, to cover its overhead.
	entryBytes = 256
)

// A sourceCache keeps the indexes of recent texts, since some callers send the whole conversation with every
// request.
type sourceCache struct {
	mu     sync.Mutex
	recent *simplelru.LRU[string, *trace.Source]
	bytes  int
}

func newSourceCache() *sourceCache {
	c := &sourceCache{}
	// This fails only on a size below 1.
	c.recent, _ = simplelru.NewLRU(math.MaxInt, func(text string, _ *trace.Source) { c.bytes -= len(text) + entryBytes })
	return c
}

func (c *sourceCache) get(text string) (*trace.Source, error) {
	c.mu.Lock()
	source, ok := c.recent.Get(text)
	c.mu.Unlock()
	if ok {
		return source, nil
	}
	source, err := trace.NewSource(text)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.recent.Contains(text) {
		c.recent.Add(text, source)
		for c.bytes += len(text) + entryBytes; c.bytes > cachedBytes; {
			c.recent.RemoveOldest()
		}
	}
	return source, nil
}
