package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/unsway/unsway/bench/internal/heap"
)

// holdStreams keeps the streams open for the duration. Half last that long, to show growth
// within a reply. The others begin anew every two seconds, to show growth from reply to reply.
func holdStreams(model *httptest.Server, front string, duration time.Duration, streams int) error {
	idleGoroutines := func() int {
		model.CloseClientConnections()
		time.Sleep(time.Second)
		return runtime.NumGoroutine()
	}
	before := idleGoroutines()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: streams}}
	request, end := conversation(10_000), time.Now().Add(duration)
	var (
		replies, tokens atomic.Int64
		wg              sync.WaitGroup
	)
	failures := make([]error, streams)
	for i := range streams {
		more := int([]time.Duration{duration, 2 * time.Second}[i%2] / tokenTime)
		url := fmt.Sprintf("%s%s?more=%d", front, apis[i%len(apis)].path, more)
		wg.Go(func() {
			for time.Now().Before(end) && failures[i] == nil {
				t, err := ask(client, url, request)
				if failures[i] = err; err == nil && (t.tokens != 1+more || t.allowed != 1 || t.denied != 0) {
					failures[i] = fmt.Errorf("%s gave %+v", url, t)
				}
				replies.Add(1)
				tokens.Add(int64(t.tokens))
			}
		})
	}
	missed := []error{heap.Watch(end)}
	wg.Wait()
	client.CloseIdleConnections()
	after := idleGoroutines()
	fmt.Printf("%d streams for %v: %d replies with %d tokens\n", streams, duration, replies.Load(), tokens.Load())
	fmt.Printf("goroutines: %d before, %d after\n", before, after)
	if after > before {
		missed = append(missed, errors.New("goroutines leaked"))
	}
	return errors.Join(append(missed, failures...)...)
}
