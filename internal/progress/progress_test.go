package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTimeLeftFollowsTheRecentPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		m := New(&log, "cases", 1100)
		for range 1000 { // as from a cache
			m.Add(1)
		}
		if log.Len() > 0 {
			t.Errorf("a short job wrote %q", &log)
		}
		for range 40 {
			time.Sleep(6 * time.Second)
			m.Add(1)
		}
		m.Close()
		if got := log.String(); !strings.HasSuffix(got, "\n1040 of 1100 cases, about 6 min left\n") || strings.Count(got, "\n") != 8 {
			t.Errorf("got %q", got)
		}
	})
}

func TestRough(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "1 s", 89 * time.Second: "89 s", 3590 * time.Second: "1 h 0 min", 125 * time.Minute: "2 h 5 min"} {
		if got := Rough(d); got != want {
			t.Errorf("Rough(%v) = %q, want %q", d, got, want)
		}
	}
}
