// Package onnxrt runs a Transformers text classifier on ONNX Runtime. Only the files
// behind the build tag onnx use cgo; without it, [Open] fails and says what to do.
package onnxrt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/probability"
)

// MaxTextBytes bounds one text, since tokenizing cannot be interrupted.
const MaxTextBytes = 4 << 20

// Options are a model's settings. The packages that use this one document them.
type Options struct {
	Revision string
	// File is the graph's path inside the model. Without it, a folder is searched at the
	// usual places and then at OtherFiles.
	File       string
	OtherFiles []string
	// MaxTokens is the longest input. DefaultTokens stands in for it, if the model has room.
	MaxTokens, DefaultTokens int
	Library                  string
	Threads                  int
	Progress                 io.Writer
}

// An engine is the native half of a model: its tokenizer and its graph.
type engine interface {
	// encode returns the ids of text, with or without the special tokens round them.
	encode(text string, framed bool) ([]uint32, error)
	// run returns the logits of a batch, row after row.
	run(ctx context.Context, b batch) ([]float32, error)
	io.Closer
}

// A Model is a loaded classifier. It is safe for concurrent use.
type Model struct {
	// Labels name the probabilities that Classify returns.
	Labels []string
	// MaxTokens is the longest sequence that Classify takes, special tokens included.
	MaxTokens int
	// Digest is a hash of the tokenizer and the weights.
	Digest string

	pad uint32
	// head and tail count the special tokens before and after a text.
	head, tail int

	mu     sync.RWMutex // read-locked while native code runs
	engine engine       // nil once closed
}

// Open loads a model from a folder or, if there is none of that name, from a Hugging Face repository.
func Open(ctx context.Context, model string, o Options) (*Model, error) {
	// First, so that nothing is downloaded that could not run.
	if err := startRuntime(o.Library); err != nil {
		return nil, err
	}
	m, err := load(ctx, model, o)
	if err != nil {
		return nil, fmt.Errorf("ONNX model %q: %w", model, err)
	}
	return m, nil
}

func load(ctx context.Context, model string, o Options) (*Model, error) {
	if o.Threads < 0 || o.MaxTokens < 0 {
		return nil, errors.New("the options Threads and MaxTokens cannot be negative")
	}
	dir, graph, err := locate(ctx, model, o)
	if err != nil {
		return nil, err
	}
	var c config
	if err := readJSON(dir, configFile, &c); err != nil {
		return nil, err
	}
	m := &Model{pad: c.Pad}
	if m.Labels, err = c.labels(); err != nil {
		return nil, err
	}
	if m.MaxTokens, err = tokenLimit(c.capacity(), o); err != nil {
		return nil, err
	}
	tokenizer, err := readTokenizer(dir)
	if err != nil {
		return nil, err
	}
	if m.Digest, err = digest(tokenizer, graph); err != nil {
		return nil, err
	}
	threads := cmp.Or(o.Threads, min(runtime.GOMAXPROCS(0), 8))
	if m.engine, err = newEngine(tokenizer, graph, len(m.Labels), threads); err != nil {
		return nil, err
	}
	if err := m.probe(ctx); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func tokenLimit(capacity int, o Options) (int, error) {
	limit := cmp.Or(o.MaxTokens, o.DefaultTokens, capacity)
	switch {
	case limit <= 0:
		return 0, fmt.Errorf("%s has no max_position_embeddings; set MaxTokens", configFile)
	case capacity <= 0:
		return limit, nil
	case o.MaxTokens > capacity:
		return 0, fmt.Errorf("MaxTokens is %d, but the model reads at most %d", o.MaxTokens, capacity)
	}
	return min(limit, capacity), nil
}

// probe learns where the tokenizer puts its special tokens, and runs the graph once so
// that a model of the wrong kind fails now.
func (m *Model) probe(ctx context.Context) error {
	bare, bareErr := m.engine.encode("a", false)
	framed, err := m.engine.encode("a", true)
	if err := cmp.Or(bareErr, err); err != nil {
		return err
	}
	if len(bare) == 0 || !slices.Contains(framed, bare[0]) {
		return fmt.Errorf("%s gives no tokens for plain text", tokenizerFile)
	}
	m.head = slices.Index(framed, bare[0])
	m.tail = len(framed) - len(bare) - m.head
	if m.MaxTokens < m.head+m.tail+2 {
		return fmt.Errorf("a limit of %d tokens leaves no room for text", m.MaxTokens)
	}
	_, err = m.Classify(ctx, [][]uint32{framed})
	return err
}

// use runs f unless ctx has ended, and keeps Close from freeing the engine meanwhile.
func use[T any](ctx context.Context, m *Model, f func(engine) ([]T, error)) ([]T, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.engine == nil {
		return nil, errors.New("the ONNX model is closed")
	}
	return f(m.engine)
}

// Encode returns the ids of all of text, between the model's special tokens. The name of
// a special token inside text is encoded as ordinary text.
func (m *Model) Encode(ctx context.Context, text string) ([]uint32, error) {
	if len(text) > MaxTextBytes {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", gate.ErrTooLong, len(text), MaxTextBytes)
	}
	// The tokenizer takes a C string, and would drop whatever follows a NUL.
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	return use(ctx, m, func(e engine) ([]uint32, error) { return e.encode(text, true) })
}

// Windows cuts the result of Encode into sequences that fit the model, each between the
// special tokens. They overlap by half, so any run of half a window lies whole in one.
func (m *Model) Windows(ids []uint32) [][]uint32 {
	if len(ids) <= m.MaxTokens {
		return [][]uint32{ids}
	}
	head, body, tail := ids[:m.head], ids[m.head:len(ids)-m.tail], ids[len(ids)-m.tail:]
	size := m.MaxTokens - m.head - m.tail
	var windows [][]uint32
	for start := 0; start+size < len(body); start += size / 2 {
		windows = append(windows, slices.Concat(head, body[start:start+size], tail))
	}
	return append(windows, slices.Concat(head, body[len(body)-size:], tail))
}

// Classify returns the probability of each label for each sequence of ids.
func (m *Model) Classify(ctx context.Context, sequences [][]uint32) ([][]float64, error) {
	probs, err := m.Logits(ctx, sequences)
	for _, row := range probs {
		probability.Softmax(row)
	}
	return probs, err
}

// Logits is Classify before the softmax. A sequence that does not fit is an error that
// wraps [gate.ErrTooLong].
func (m *Model) Logits(ctx context.Context, sequences [][]uint32) ([][]float64, error) {
	for _, ids := range sequences {
		if len(ids) > m.MaxTokens {
			return nil, fmt.Errorf("%w: %d tokens, and the classifier reads %d", gate.ErrTooLong, len(ids), m.MaxTokens)
		}
	}
	logits := make([][]float64, len(sequences))
	for _, rows := range groupByLength(sequences) {
		b := newBatch(sequences, rows, m.pad)
		values, err := use(ctx, m, func(e engine) ([]float32, error) { return e.run(ctx, b) })
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		for i, v := range values {
			v := float64(v)
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, fmt.Errorf("%w: the ONNX model returned a logit of %v", gate.ErrInvalidAnswer, v)
			}
			row := rows[i/len(m.Labels)]
			logits[row] = append(logits[row], v)
		}
	}
	return logits, nil
}

// Find returns the index of name in names, or -1. Letter case counts only to break a tie.
func Find(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// Close waits for the batches that are running and frees the model. Later calls fail.
func (m *Model) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.engine
	if e == nil {
		return nil
	}
	m.engine = nil
	return e.Close()
}
