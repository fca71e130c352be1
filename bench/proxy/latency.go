package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	latencyTarget = time.Millisecond
	// targetSize is the largest request that the target is for: about 25,000 tokens.
	targetSize = 100_000
)

// measureLatency times the first token through the proxy and straight from the model, by turns.
func measureLatency(model, front string, samples int) (missed error) {
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	for _, size := range []int{10_000, targetSize, 10 * targetSize} {
		request := conversation(size)
		for _, a := range apis {
			added := make([]time.Duration, samples)
			for i := range added {
				direct, err := ask(client, model+a.path, request)
				proxied, proxyErr := ask(client, front+a.path, request)
				if err := errors.Join(err, proxyErr); err != nil {
					return err
				}
				added[i] = proxied.firstToken - direct.firstToken
			}
			slices.Sort(added)
			median, tail := added[samples/2], added[samples*99/100]
			fmt.Printf("added to the first token, %4d kB to %-20s median %v, 99th percentile %v\n",
				size/1000, a.path, median.Round(time.Microsecond), tail.Round(time.Microsecond))
			if median >= latencyTarget && size <= targetSize {
				missed = errors.New("the median added latency is 1 ms or more")
			}
		}
	}
	return missed
}
