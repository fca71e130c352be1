package telemetry

import (
	"context"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/repeats"
)

// Decider wraps d so that each model call gets a span under its decision's, and is counted.
// The result takes batches if d does. Around a cache, it counts the cache's hits as calls.
func (rec *Recorder) Decider(d gate.Decider) gate.Decider {
	single := recorded{rec, d}
	batcher, ok := gate.AsBatcher(d)
	if !ok {
		return single
	}
	return recordedBatches{single, batcher}
}

type recorded struct {
	rec     *Recorder
	decider gate.Decider
}

func (d recorded) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	ctx, end := d.rec.startCall(ctx, 1)
	answer, err := d.decider.Decide(ctx, q)
	end(err, answer)
	return answer, err
}

type recordedBatches struct {
	recorded
	batcher gate.BatchDecider
}

func (d recordedBatches) DecideBatch(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	ctx, end := d.rec.startCall(ctx, len(qs))
	answers, err := d.batcher.DecideBatch(ctx, qs)
	end(err, answers...)
	return answers, err
}

func (rec *Recorder) startCall(ctx context.Context, queries int) (context.Context, func(error, ...gate.Answer)) {
	start := time.Now()
	ctx, span := rec.tracer.Start(ctx, "unsway.model", trace.WithSpanKind(trace.SpanKindClient))
	var sent atomic.Int64
	sent.Store(int64(queries))
	ctx = repeats.Watch(ctx, func() error {
		sent.Add(1)
		return nil
	})
	return ctx, func(err error, answers ...gate.Answer) {
		defer span.End()
		tokens := 0
		for _, a := range answers {
			tokens += max(0, a.Tokens)
		}
		var outcome []attribute.KeyValue
		if err != nil {
			outcome = append(outcome, fail(span, err))
		}
		span.SetAttributes(outcome...)
		span.SetAttributes(attribute.Int64("unsway.calls", sent.Load()), attribute.Int("unsway.tokens", tokens))
		byOutcome := metric.WithAttributes(outcome...)
		rec.modelCalls.Add(ctx, sent.Load(), byOutcome)
		rec.callDuration.Record(ctx, time.Since(start).Seconds(), byOutcome)
		rec.tokens.Add(ctx, int64(tokens))
	}
}
