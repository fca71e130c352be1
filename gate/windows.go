package gate

import "slices"

// What cannot be erased is sent again with every window, so large arguments or a long request
// would make the cost grow with the square of the text. Windows then share variants.
const (
	// windowCopies is how many times the scene's size those repeats may add up to.
	windowCopies = 4
	// callBytes is the least that a call is taken to cost, which bounds the calls on tiny pieces.
	callBytes = 96
	// minWindowVariants are always allowed, so that the windows of a short text stay apart.
	minWindowVariants = 10
)

// windowsAlone keeps each run of so many pieces alone, out of reach of claims elsewhere.
func (p *planner) windowsAlone(width int) {
	for _, windows := range p.windowSets(width) {
		var outside []stretch
		var flagged []int
		end, kept := 0, 0
		for _, w := range windows {
			outside = append(outside, stretch{end, w.lo})
			end, kept = w.hi, kept+w.hi-w.lo
			for i := w.lo; i < w.hi; i++ {
				if p.pieces[i].flagged {
					flagged = append(flagged, i)
				}
			}
		}
		outside = append(outside, stretch{end, len(p.pieces)})
		if len(flagged) > 0 && len(flagged) < kept {
			p.add(narrow, p.eraseCores(flagged, outside...))
		}
		p.add(narrow, p.erase(outside...))
	}
}

// windowSets cuts the pieces into windows, and returns those that each variant keeps:
// one, or several that lie far apart.
func (s *scene) windowSets(width int) (sets [][]stretch) {
	n, size := len(s.pieces), s.size(nil)
	repeats := callBytes
	for _, i := range s.sparedOfValues([]stretch{{0, n}}) {
		repeats += s.pieces[i].End - s.pieces[i].Start
	}
	// A window with none of the thing judged is shown beside all of it.
	inside := dealer{hands: max(minWindowVariants, windowCopies*size/repeats)}
	beside := dealer{hands: max(minWindowVariants, windowCopies*size/(repeats+s.roleSizes()[subject]))}
	for lo := 0; lo < n; lo += width {
		hi := min(lo+width, n)
		w := stretch{max(hi-width, 0), hi} // the last window is as wide as the others
		if slices.ContainsFunc(s.pieces[w.lo:w.hi], func(p piece) bool { return p.role == subject }) {
			sets = inside.deal(sets, w)
		} else {
			sets = beside.deal(sets, w)
		}
	}
	return sets
}

// A dealer gives each window a set of its own until it has so many hands, and then goes round them.
type dealer struct {
	hands, dealt int
	at           []int // where each hand stands among the sets
}

func (d *dealer) deal(sets [][]stretch, w stretch) [][]stretch {
	if d.dealt < d.hands {
		d.at, sets = append(d.at, len(sets)), append(sets, nil)
	}
	at := d.at[d.dealt%d.hands]
	sets[at] = append(sets[at], w)
	d.dealt++
	return sets
}
