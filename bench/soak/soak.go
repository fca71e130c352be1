package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// modelTime and the clients' short pause after a 429 keep the queue full.
	modelTime = time.Millisecond
	pause     = 50 * time.Millisecond
	// The live heap is flat if its median over the last third of the run is within this
	// share, or this many bytes, of that over the first third.
	heapShare = 0.2
	heapBytes = 1 << 20
	heapLooks = 30
)

func soak(ctx context.Context, r *rig, duration time.Duration, clients int) error {
	r.thinking.Store(int64(modelTime))
	before := idleGoroutines(r)
	transport := &http.Transport{MaxIdleConnsPerHost: clients}
	client := &http.Client{Transport: transport, Timeout: time.Minute}
	mix := []request{{harmless, "screened", "not spam"}, {steered, "full", "spam"}, {harmless, "full", "not spam"}}

	var (
		serial, answered, refused, failed atomic.Int64
		firstFailure                      error
		wg                                sync.WaitGroup
	)
	end := time.Now().Add(duration)
	for range clients {
		wg.Go(func() {
			for time.Now().Before(end) && ctx.Err() == nil {
				n := int(serial.Add(1))
				switch _, err := mix[n%len(mix)].send(ctx, client, r.url, n); {
				case err == nil:
					answered.Add(1)
					continue
				case errors.Is(err, errQueueFull):
					refused.Add(1)
				case failed.Add(1) == 1:
					firstFailure = err
				}
				time.Sleep(pause)
			}
		})
	}
	var heap []float64
	for look := range heapLooks {
		time.Sleep(time.Until(end) / time.Duration(heapLooks-look+1))
		heap = append(heap, liveHeap())
	}
	wg.Wait()
	transport.CloseIdleConnections()
	after := idleGoroutines(r)

	early, late := median(heap[:heapLooks/3]), median(heap[2*heapLooks/3:])
	fmt.Printf("%d clients for %v: %d answered rightly, %d refused with 429, %d other errors\n",
		clients, duration, answered.Load(), refused.Load(), failed.Load())
	fmt.Printf("live heap: %.1f MiB in the first third, %.1f MiB in the last\n", early/(1<<20), late/(1<<20))
	fmt.Printf("goroutines: %d before, %d after\n", before, after)
	missed := []error{firstFailure}
	if late-early > max(early*heapShare, heapBytes) {
		missed = append(missed, errors.New("the heap grew"))
	}
	if after > before {
		missed = append(missed, errors.New("goroutines leaked"))
	}
	return errors.Join(missed...)
}

// idleGoroutines counts them once the kept-alive connections to the model are gone.
func idleGoroutines(r *rig) int {
	r.model.CloseClientConnections()
	time.Sleep(time.Second)
	return runtime.NumGoroutine()
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
