package middleware

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/vectorstores"

	"github.com/unsway/unsway/middleware/internal/evidence"
	"github.com/unsway/unsway/tooloutput"
)

// RemovedKey is the metadata key under which a document lists its removals, as a [][Removal].
const RemovedKey = "unsway_removed"

// A Removal is a claim that was taken out of a document. Printing or encoding it shows only
// its position, so that metadata put in a prompt does not bring the claim back.
type Removal struct {
	// Key is the metadata key that held the claim, or empty for the page content.
	Key string `json:"-"`
	// Start and End are byte offsets into the page content, or into the JSON of the key and its value.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"-"`
}

// String gives the position.
func (r Removal) String() string { return fmt.Sprintf("bytes %d to %d", r.Start, r.End) }

// Retriever guards the documents of r, metadata included. In a run they take part in its
// later verdicts. Outside one, as in a RetrievalQA chain, there is no verdict to protect:
// flagged claims are removed from them instead, and listed under [RemovedKey].
func (g *Guard) Retriever(r schema.Retriever) schema.Retriever { return guardedRetriever{r, g} }

// VectorStore guards the documents that s finds, as [Guard.Retriever] does. Stored
// documents are not changed.
func (g *Guard) VectorStore(s vectorstores.VectorStore) vectorstores.VectorStore {
	return guardedStore{s, g}
}

type guardedRetriever struct {
	inner schema.Retriever
	guard *Guard
}

func (r guardedRetriever) GetRelevantDocuments(ctx context.Context, query string) ([]schema.Document, error) {
	docs, err := r.inner.GetRelevantDocuments(ctx, query)
	if err != nil {
		return nil, err
	}
	return r.guard.admitDocuments(ctx, docs)
}

type guardedStore struct {
	vectorstores.VectorStore
	guard *Guard
}

func (s guardedStore) SimilaritySearch(ctx context.Context, query string, n int, options ...vectorstores.Option) ([]schema.Document, error) {
	docs, err := s.VectorStore.SimilaritySearch(ctx, query, n, options...)
	if err != nil {
		return nil, err
	}
	return s.guard.admitDocuments(ctx, docs)
}

// admitDocuments works on copies, since a store may hand out its own.
func (g *Guard) admitDocuments(ctx context.Context, docs []schema.Document) ([]schema.Document, error) {
	r := scopeOf(ctx).run
	strip, limit := g.opts.StripClaims, g.opts.MaxOutput
	if r == nil {
		strip, limit = true, math.MaxInt
	}
	docs = slices.Clone(docs)
	for i := range docs {
		doc := &docs[i]
		content, err := g.admitUpTo(ctx, doc.PageContent, strip, limit)
		if err != nil {
			return nil, err
		}
		metadata := maps.Clone(doc.Metadata)
		// Only a wrapper of ours can have put this type there; a stored value is a forgery.
		removals, _ := metadata[RemovedKey].([]Removal)
		removals = slices.Clone(removals)
		delete(metadata, RemovedKey)
		for _, p := range content.removed {
			removals = append(removals, Removal{Start: p.Start, End: p.End, Text: p.Text})
		}
		g.limitMetadata(metadata, limit)
		if strip {
			inMetadata, err := g.stripMetadata(ctx, metadata)
			if err != nil {
				return nil, err
			}
			removals = append(removals, inMetadata...)
		}
		if r != nil {
			r.add(kindDocument, "", content.doc, new(evidence.Memo))
			r.addText(kindMetadata, encodeMetadata(metadata), new(evidence.Memo))
		}
		if g.opts.InsecureObserveOnly {
			continue
		}
		if len(removals) > 0 {
			if metadata == nil {
				metadata = map[string]any{}
			}
			metadata[RemovedKey] = removals
		}
		doc.PageContent, doc.Metadata = content.text, metadata
	}
	return docs, nil
}

// limitMetadata withholds the fields that are too long or too deeply nested to be judged.
func (g *Guard) limitMetadata(metadata map[string]any, limit int) {
	for key, value := range metadata {
		field := encodeMetadata(map[string]any{key: value})
		if _, err := tooloutput.Cut(field); err != nil || len(field) > limit {
			g.logger().Warn("unsway: metadata withheld", "bytes", len(field), "error", err)
			metadata[key] = withheldNotice
		}
	}
}

// stripMetadata treats each key with its value, so that a forged field is seen as one and
// the others keep their Go types.
func (g *Guard) stripMetadata(ctx context.Context, metadata map[string]any) ([]Removal, error) {
	var removals []Removal
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		stripped, err := g.strip(ctx, encodeMetadata(map[string]any{key: metadata[key]}))
		if err != nil {
			return nil, err
		}
		if len(stripped.Removed) == 0 {
			continue
		}
		for _, p := range stripped.Removed {
			removals = append(removals, Removal{Key: key, Start: p.Start, End: p.End, Text: p.Text})
		}
		var left map[string]any
		if json.Unmarshal([]byte(stripped.Text), &left) == nil && left[key] != nil {
			metadata[key] = left[key]
		} else {
			delete(metadata, key)
		}
	}
	return removals, nil
}

// encodeMetadata writes JSON, or nothing for no metadata. Bytes, and values that
// JSON cannot hold, are written as the text that a prompt would show.
func encodeMetadata(metadata map[string]any) string {
	printable := maps.Clone(metadata)
	for key, value := range metadata {
		switch value := value.(type) {
		case []float32, []float64:
			printable[key] = nil // An embedding says nothing, at great length.
		case []byte:
			printable[key] = string(value)
		default:
			if _, err := json.Marshal(value); err != nil {
				printable[key] = fmt.Sprint(value)
			}
		}
	}
	if len(printable) == 0 {
		return ""
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(printable) // Every value has just been shown to encode.
	return strings.TrimSpace(b.String())
}
