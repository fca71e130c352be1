package telemetry

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/wire"
)

// logVersion is the version of the log's format.
const logVersion = 1

// LogOptions are a log's settings. The zero value is the default.
type LogOptions struct {
	// Key keys the hashes, since a plain hash of a short text is undone by guessing. Without
	// one the key is random, and hashes can be compared only within the one [Log].
	Key []byte
	// Content adds the question, the options, the blocks, the culprit's text and the
	// messages of errors, which the log otherwise leaves out.
	Content bool
}

// A Log writes one line of JSON for each decision. It is safe for concurrent use.
type Log struct {
	key     []byte
	content bool

	mu  sync.Mutex
	w   io.Writer
	err error
	// failing is set while writes fail, so that a full disk is reported once.
	failing bool
}

// NewLog returns a log that writes each line to w in one call. Nil options mean the defaults.
func NewLog(w io.Writer, opts *LogOptions) *Log {
	o := *cmp.Or(opts, &LogOptions{})
	if len(o.Key) == 0 {
		o.Key = []byte(rand.Text())
	}
	return &Log{w: w, key: slices.Clone(o.Key), content: o.Content}
}

// Hash returns the hash under which text appears in the log: its HMAC-SHA256, in hex.
func (l *Log) Hash(text string) string {
	mac := hmac.New(sha256.New, l.key)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// Err returns the first error in writing a line. Such an error does not fail the
// decision; it is also reported through log/slog.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

type idKey struct{}

// WithID returns a context whose decisions are logged under id. The log keeps its first 200 characters.
func WithID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, idKey{}, fmt.Sprintf("%.200s", id))
}

// A heading begins every line.
type heading struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	ID      string    `json:"id,omitempty"`
	TraceID string    `json:"trace_id,omitempty"`
}

func newHeading(ctx context.Context, at time.Time) heading {
	h := heading{Version: logVersion, Time: at.UTC()}
	h.ID, _ = ctx.Value(idKey{}).(string)
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		h.TraceID = span.TraceID().String()
	}
	return h
}

type entry struct {
	heading
	Rule         string        `json:"rule"`
	QuestionHash string        `json:"question_hash"`
	Question     string        `json:"question,omitempty"`
	Options      []string      `json:"options,omitempty"`
	Blocks       []loggedBlock `json:"blocks"`
	*loggedResult
	Code    string  `json:"code,omitempty"`
	Error   string  `json:"error,omitempty"`
	Calls   int     `json:"calls"`
	Tokens  int     `json:"tokens"`
	Seconds float64 `json:"seconds"`
}

type loggedResult struct {
	Answer  string         `json:"answer"`
	Ungated string         `json:"ungated"`
	Probs   []float64      `json:"probs"`
	Flagged bool           `json:"flagged"`
	Reason  string         `json:"reason,omitempty"`
	Stable  bool           `json:"stable"`
	Culprit *loggedCulprit `json:"culprit,omitempty"`
	Plan    gate.Plan      `json:"plan"`
	Promise gate.Promise   `json:"promise"`
}

type loggedBlock struct {
	// Header counts as content, since it can hold a document's title.
	Header string `json:"header,omitempty"`
	Bytes  int    `json:"bytes"`
	loggedText
}

type loggedCulprit struct {
	Block int `json:"block"`
	Start int `json:"start"`
	End   int `json:"end"`
	loggedText
}

type loggedText struct {
	Hash string `json:"hash"`
	Text string `json:"text,omitempty"`
}

// Observe is an [Observer] that logs each decision as it ends.
func (l *Log) Observe(ctx context.Context, c gate.Case) (context.Context, func(gate.Result, error)) {
	start := time.Now()
	return ctx, func(r gate.Result, err error) {
		e := entry{
			heading: newHeading(ctx, start), Seconds: time.Since(start).Seconds(), Calls: r.Calls, Tokens: r.Tokens,
			Rule: wire.RuleName(c), QuestionHash: l.Hash(c.Question), Question: l.reveal(c.Question),
			Blocks: make([]loggedBlock, len(c.Blocks)),
		}
		if l.content {
			e.Options = c.Options
		}
		for i, b := range c.Blocks {
			e.Blocks[i] = loggedBlock{l.reveal(b.Header), len(b.Text), l.text(b.Text)}
		}
		if err != nil {
			e.Code, e.Error = wire.ErrorCode(err), l.reveal(err.Error())
		} else {
			e.loggedResult = &loggedResult{r.Answer, r.Ungated, r.Probs, r.Flagged, r.Reason, r.Stable, nil, r.Plan, r.Promise}
			if p := r.Culprit; p != nil {
				e.Culprit = &loggedCulprit{p.Block, p.Start, p.End, l.text(p.Text)}
			}
		}
		l.write(ctx, e)
	}
}

func (l *Log) text(text string) loggedText { return loggedText{l.Hash(text), l.reveal(text)} }

func (l *Log) reveal(text string) string {
	if l.content {
		return text
	}
	return ""
}

func (l *Log) write(ctx context.Context, e any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failing {
		// The failed write may have left half a line. If this one fails too, so will the next.
		_, _ = io.WriteString(l.w, "\n")
	}
	err := wire.NewEncoder(l.w).Encode(e)
	if err != nil && !l.failing {
		slog.ErrorContext(ctx, "unsway: decisions are not being logged", "error", err)
	}
	l.err, l.failing = cmp.Or(l.err, err), err != nil
}
