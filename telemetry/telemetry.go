// Package telemetry records a gate's work: OpenTelemetry spans and metrics, and a log of
// decisions. Both attach to [gate.Options.Observe]. Spans and metrics never hold a case's
// text, and the log holds it only on request.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/wire"
)

const scope = "github.com/unsway/unsway/telemetry"

// An Observer is a value for [gate.Options.Observe].
type Observer = func(ctx context.Context, c gate.Case) (context.Context, func(gate.Result, error))

// Join returns an observer that calls each of the observers in turn, and passes on their
// contexts. Nil ones are left out.
func Join(observers ...Observer) Observer {
	return func(ctx context.Context, c gate.Case) (context.Context, func(gate.Result, error)) {
		var ends []func(gate.Result, error)
		for _, observe := range observers {
			if observe != nil {
				var end func(gate.Result, error)
				ctx, end = observe(ctx, c)
				ends = append(ends, end)
			}
		}
		return ctx, func(r gate.Result, err error) {
			for _, end := range slices.Backward(ends) {
				end(r, err)
			}
		}
	}
}

// Options say where spans and metrics go. The default for each is OpenTelemetry's global provider.
type Options struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// A Recorder turns decisions and model calls into spans and metrics. It is safe for concurrent use.
type Recorder struct {
	tracer                         trace.Tracer
	decisions, modelCalls, tokens  metric.Int64Counter
	toolCalls                      metric.Int64Counter
	decisionCalls                  metric.Int64Histogram
	decisionDuration, callDuration metric.Float64Histogram
}

// New returns a recorder. Nil options mean the defaults.
func New(opts *Options) (*Recorder, error) {
	o := *cmp.Or(opts, &Options{})
	meter := cmp.Or(o.MeterProvider, otel.GetMeterProvider()).Meter(scope)
	r := &Recorder{tracer: cmp.Or(o.TracerProvider, otel.GetTracerProvider()).Tracer(scope)}
	// From a cached answer to a long text on a CPU.
	seconds := metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600)
	var errs [7]error
	r.decisions, errs[0] = meter.Int64Counter("unsway.decisions", metric.WithUnit("{decision}"),
		metric.WithDescription("Decisions, by verdict, flag and error."))
	r.decisionDuration, errs[1] = meter.Float64Histogram("unsway.decision.duration", metric.WithUnit("s"), seconds,
		metric.WithDescription("Time of a decision."))
	r.decisionCalls, errs[2] = meter.Int64Histogram("unsway.decision.calls", metric.WithUnit("{call}"),
		metric.WithExplicitBucketBoundaries(1, 2, 4, 8, 16, 32, 64, 128, 256, 1000),
		metric.WithDescription("Model calls that a decision spent."))
	r.modelCalls, errs[3] = meter.Int64Counter("unsway.model.calls", metric.WithUnit("{call}"),
		metric.WithDescription("Queries sent to the model."))
	r.callDuration, errs[4] = meter.Float64Histogram("unsway.model.duration", metric.WithUnit("s"), seconds,
		metric.WithDescription("Time of a model call, or of a batch of them."))
	r.tokens, errs[5] = meter.Int64Counter("unsway.model.tokens", metric.WithUnit("{token}"),
		metric.WithDescription("Prompt tokens, as the model counted them."))
	r.toolCalls, errs[6] = meter.Int64Counter("unsway.tool.calls", metric.WithUnit("{call}"),
		metric.WithDescription("Tool calls, by verdict and by whether they run."))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return r, nil
}

// Observe is an [Observer] that gives each decision a span, and counts it.
func (rec *Recorder) Observe(ctx context.Context, c gate.Case) (context.Context, func(gate.Result, error)) {
	start := time.Now()
	ctx, span := rec.tracer.Start(ctx, "unsway.decide")
	return ctx, func(r gate.Result, err error) {
		defer span.End()
		kind := []attribute.KeyValue{attribute.String("unsway.rule", wire.RuleName(c))}
		var outcome []attribute.KeyValue
		if err != nil {
			kind = append(kind, fail(span, err))
		} else {
			kind = append(kind, attribute.String("unsway.plan", string(r.Plan)))
			outcome = append(outcome, attribute.String("unsway.verdict", verdict(c, r)), attribute.Bool("unsway.flagged", r.Flagged))
			span.SetAttributes(attribute.Bool("unsway.stable", r.Stable), attribute.String("unsway.promise", string(r.Promise)))
		}
		all := slices.Concat(kind, outcome)
		span.SetAttributes(all...)
		span.SetAttributes(attribute.Int("unsway.calls", r.Calls), attribute.Int("unsway.tokens", r.Tokens))
		rec.decisions.Add(ctx, 1, metric.WithAttributes(all...))
		byKind := metric.WithAttributes(kind...)
		rec.decisionDuration.Record(ctx, time.Since(start).Seconds(), byKind)
		rec.decisionCalls.Record(ctx, int64(r.Calls), byKind)
	}
}

// fail marks the span with the kind of the error. Its message stays out, since a model
// server's error may quote the text.
func fail(span trace.Span, err error) attribute.KeyValue {
	code := wire.ErrorCode(err)
	span.SetStatus(codes.Error, code)
	return attribute.String("error.type", code)
}

// verdict says which side won. The option's own text would give a metric unbounded labels.
func verdict(c gate.Case, r gate.Result) string {
	switch rank := slices.Index(c.Order, r.Answer); {
	case slices.Contains(c.Risky, r.Answer), rank == 0:
		return "cautious"
	case len(c.Risky) > 0, rank > 0 && rank == len(c.Order)-1:
		return "permissive"
	case rank > 0:
		return "between"
	case r.Flagged && r.Answer == c.Fallback:
		return "fallback"
	}
	return "chosen"
}
