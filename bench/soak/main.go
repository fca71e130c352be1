// Soak puts the service under load in front of a fake model, and measures the latency that
// it adds. The model, the service and the clients all run in this process, on loopback
// ports that it opens itself. It exits with status 1 if a target is missed.
//
//	go run ./bench/soak
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"time"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"github.com/unsway/unsway/decider/ollama"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/fakeollama"
	"github.com/unsway/unsway/server"
	"github.com/unsway/unsway/telemetry"
)

func main() {
	duration := flag.Duration("duration", time.Minute, "length of the load, from 1s to 10m")
	clients := flag.Int("clients", 200, "concurrent clients, up to 1000")
	samples := flag.Int("samples", 2000, "requests for each latency figure, up to 20000")
	flag.Parse()
	if *duration < time.Second || *duration > 10*time.Minute || *clients < 1 || *clients > 1000 || *samples < 1 || *samples > 20000 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, cancel := context.WithTimeout(context.Background(), *duration+5*time.Minute)
	err := run(ctx, *duration, *clients, *samples)
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, duration time.Duration, clients, samples int) error {
	r, err := startRig(ctx)
	if err != nil {
		return err
	}
	defer r.stop()
	return errors.Join(measureLatency(ctx, r, samples), soak(ctx, r, duration, clients))
}

// A rig is the service, set up as "unsway serve --log" does, and its fake model.
type rig struct {
	url     string
	model   *httptest.Server
	decider gate.Decider
	// thinking is the time that the model takes over a call, in nanoseconds.
	thinking atomic.Int64
	stop     func()
}

func startRig(ctx context.Context) (r *rig, err error) {
	r = &rig{}
	r.model = httptest.NewServer(fakeollama.Handler(func(prompt string) []float64 {
		time.Sleep(time.Duration(r.thinking.Load()))
		return fakeollama.Steerable(prompt)
	}))
	if r.decider, err = ollama.New(fakeollama.Model, &ollama.Options{URL: r.model.URL}); err != nil {
		return nil, err
	}
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))
	recorder, err := telemetry.New(&telemetry.Options{MeterProvider: meters})
	if err != nil {
		return nil, err
	}
	g, err := gate.New(recorder.Decider(r.decider), &gate.Options{
		Observe: telemetry.Join(recorder.Observe, telemetry.NewLog(io.Discard, nil).Observe),
	})
	if err != nil {
		return nil, err
	}
	srv, err := server.New(g, &server.Options{MeterProvider: meters})
	if err != nil {
		return nil, err
	}
	listener, err := srv.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	drained := make(chan error)
	go func() { drained <- srv.Serve(ctx, listener) }()
	r.url, r.stop = "http://"+listener.Addr().String(), func() {
		cancel()
		<-drained
		r.model.Close()
	}
	return r, nil
}
