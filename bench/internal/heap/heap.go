// Package heap tells whether a process's memory stays flat under load.
package heap

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"
)

// The live heap is flat if its median over the last third of the looks is within this
// share, or this many bytes, of that over the first third.
const (
	flatShare = 0.2
	flatBytes = 1 << 20
	looks     = 30
)

// Watch looks at the live heap until the end, prints what it saw, and returns an error if the heap grew.
func Watch(end time.Time) error {
	var sizes []float64
	for look := range looks {
		time.Sleep(time.Until(end) / time.Duration(looks-look+1))
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		sizes = append(sizes, float64(stats.HeapAlloc))
	}
	early, late := median(sizes[:looks/3]), median(sizes[2*looks/3:])
	fmt.Printf("live heap: %.1f MiB in the first third, %.1f MiB in the last\n", early/(1<<20), late/(1<<20))
	if late-early > max(early*flatShare, flatBytes) {
		return errors.New("the heap grew")
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
