// Proxy measures the time that the proxy adds to the first text token, and its memory under many
// streams. The fake model, the proxy and the clients all run in this process, on loopback ports
// that it opens itself. It exits with status 1 if a target is missed.
//
//	go run ./bench/proxy
package main

import (
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"time"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"github.com/unsway/unsway/internal/conformance"
	"github.com/unsway/unsway/proxy"
)

func main() {
	duration := flag.Duration("duration", time.Minute, "length of the load, from 1s to 10m")
	streams := flag.Int("streams", 200, "concurrent streams, up to 1000")
	samples := flag.Int("samples", 1000, "requests for each latency figure, up to 20000")
	flag.Parse()
	if *duration < time.Second || *duration > 10*time.Minute || *streams < 1 || *streams > 1000 || *samples < 1 || *samples > 20000 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*duration, *streams, *samples); err != nil {
		fmt.Fprintln(os.Stderr, "proxy:", err)
		os.Exit(1)
	}
}

func run(duration time.Duration, streams, samples int) error {
	model := httptest.NewServer(fakeModel())
	defer model.Close()
	p, err := proxy.New(conformance.Gate(), proxy.Options{
		Upstream: model.URL, Agent: conformance.Cases()[0].Options(), OnTools: func([]string) {},
		MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader())),
	})
	if err != nil {
		return err
	}
	front := httptest.NewServer(p)
	defer front.Close()
	return errors.Join(measureLatency(model.URL, front.URL, samples), holdStreams(model, front.URL, duration, streams))
}
