// Package progress shows how far a long job is, and how long it still needs.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/unsway/unsway/internal/terminal"
)

const (
	redrawEvery = 100 * time.Millisecond
	// logEvery spaces the lines in a log or pipe, so that a short job writes none.
	logEvery = 30 * time.Second
	// window is how many recent steps set the pace. A resumed job races through its
	// cached steps first, so the mean of all steps would promise too much.
	window = 32
)

// A Meter reports progress: on a terminal in one line that is redrawn, elsewhere in
// an occasional line. It is safe for concurrent use.
type Meter struct {
	mu          sync.Mutex
	w           io.Writer
	redraws     bool
	label       string
	done, total int
	recent      []step
	shown       time.Time
}

type step struct {
	at   time.Time
	done int
}

// New starts a meter for total things, such as "cases". A total of 0 means unknown.
func New(w io.Writer, label string, total int) *Meter {
	now := time.Now()
	m := &Meter{
		w: w, redraws: terminal.Is(w) && os.Getenv("TERM") != "dumb",
		label: terminal.Safe(label), total: total, recent: []step{{at: now}}, shown: now,
	}
	m.redraw()
	return m
}

// Add records that n more things are done.
func (m *Meter) Add(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.done += n
	m.recent = append(m.recent[max(0, len(m.recent)-window):], step{now, m.done})
	switch since := now.Sub(m.shown); {
	case m.redraws && since >= redrawEvery:
		m.redraw()
		m.shown = now
	case !m.redraws && since >= logEvery:
		fmt.Fprintln(m.w, m.line())
		m.shown = now
	}
}

// Above runs write, which writes whole lines to the same terminal, with the meter out of the way.
func (m *Meter) Above(write func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clear()
	write()
	m.redraw()
}

// Close takes the meter off the terminal.
func (m *Meter) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clear()
	m.redraws = false
}

const clearLine = "\r\x1b[K"

func (m *Meter) clear() {
	if m.redraws {
		fmt.Fprint(m.w, clearLine)
	}
}

func (m *Meter) redraw() {
	if m.redraws {
		fmt.Fprint(m.w, clearLine, m.line())
	}
}

func (m *Meter) line() string {
	if m.total == 0 {
		return fmt.Sprintf("%d %s", m.done, m.label)
	}
	line := fmt.Sprintf("%d of %d %s", m.done, m.total, m.label)
	first, last := m.recent[0], m.recent[len(m.recent)-1]
	if last.done > first.done && m.done < m.total {
		each := last.at.Sub(first.at) / time.Duration(last.done-first.done)
		line += ", about " + Rough(each*time.Duration(m.total-m.done)) + " left"
	}
	return line
}

// Rough writes a duration no more exactly than an estimate deserves: "40 s", "12 min", "2 h 5 min".
func Rough(d time.Duration) string {
	switch minutes := int(d.Round(time.Minute).Minutes()); {
	case d < 90*time.Second:
		return fmt.Sprintf("%d s", max(1, int(d.Round(time.Second).Seconds())))
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}
