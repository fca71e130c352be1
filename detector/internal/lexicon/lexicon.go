// Package lexicon holds a vector for each common word and word piece of 15 languages, and
// splits words into those entries. bench/detector/distil.py writes the file that it reads.
package lexicon

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// An entry's vector has Dims elements of variance near 1. Each is stored as a whole number
// from -MaxLevel to MaxLevel.
const (
	Dims        = 96
	MaxLevel    = 15
	LevelsInOne = 6
)

// Unknown is the row of a character that the lexicon lacks. Its vector is zero.
const Unknown = 0

const (
	header     = "UNSWAYLX\x01\x00\x00\x00" // the magic and format version
	keyBytes   = 5                          // a hash and a cost
	rowBytes   = Dims / 2
	slotBits   = 18
	longest    = 16 // runes in an entry
	wordMarker = '▁'

	// Costs are in eighths of a nat.
	unknownCost  = 160
	fusedPenalty = 12 // for starting a word with no space before it
)

// Seed is the hash of the empty string.
const Seed uint32 = 2166136261

// Hash extends the hash h by one value.
func Hash(h, value uint32) uint32 {
	h = (h ^ value) * 0x9E3779B1
	return h ^ h>>15
}

var wordSeed = Hash(Seed, wordMarker)

// A Lexicon is safe for concurrent use.
type Lexicon struct {
	vectors string
	slots   []slot
}

type slot struct {
	hash    uint32
	rowCost uint32 // the row in the upper 24 bits
}

// Parse reads a lexicon file. The result shares the memory of data.
func Parse(data string) (*Lexicon, error) {
	body, ok := strings.CutPrefix(data, header)
	if !ok || len(body) < 4 {
		return nil, errors.New("not a lexicon of version 1")
	}
	count := int(binary.LittleEndian.Uint32([]byte(body[:4])))
	body = body[4:]
	if count > 1<<(slotBits-1) || len(body) != count*(keyBytes+rowBytes) {
		return nil, errors.New("the lexicon's size does not match its header")
	}
	l := &Lexicon{vectors: body[count*keyBytes:], slots: make([]slot, 1<<slotBits)}
	for i := range count {
		key := []byte(body[i*keyBytes:][:keyBytes])
		hash := binary.LittleEndian.Uint32(key)
		*l.find(hash) = slot{hash, uint32(i+1)<<8 | uint32(key[4])}
	}
	return l, nil
}

// find returns the slot that holds hash, or the empty one where it belongs.
func (l *Lexicon) find(hash uint32) *slot {
	for i := hash; ; i++ {
		if s := &l.slots[i%(1<<slotBits)]; s.hash == hash || s.rowCost == 0 {
			return s
		}
	}
}

// Rows returns the number of rows, [Unknown] included.
func (l *Lexicon) Rows() int { return len(l.vectors)/rowBytes + 1 }

// Levels returns the vector of a row, in steps of 1/[LevelsInOne].
func (l *Lexicon) Levels(row int32) (v [Dims]int8) {
	if row == Unknown {
		return v
	}
	packed := l.vectors[(row-1)*rowBytes:][:rowBytes]
	for i := range rowBytes {
		v[2*i], v[2*i+1] = int8(packed[i]&15)*2-MaxLevel, int8(packed[i]>>4)*2-MaxLevel
	}
	return v
}

// A Part is one entry's share of a word.
type Part struct {
	Row      int32
	From, To int32 // rune offsets in the word
	cost     int32 // of the word up to To
}

// Split returns the likeliest entries that spell a lower-case word, and their cost: the
// higher, the less the word looks like language. It also finds the words of text written
// without spaces. The result uses the storage of buf.
func (l *Lexicon) Split(buf []Part, word []rune) (parts []Part, cost int) {
	whole := wordSeed
	for _, r := range word {
		whole = Hash(whole, uint32(r))
	}
	if s := l.find(whole); s.rowCost != 0 {
		return append(buf[:0], Part{Row: int32(s.rowCost >> 8), To: int32(len(word))}), int(s.rowCost & 255)
	}

	// best[n] is the last part of the cheapest split of the first n runes.
	best := slices.Grow(buf[:0], len(word)+1)[:len(word)+1]
	clear(best)
	offer := func(from, to int, row, cost uint32) {
		if total := best[from].cost + int32(cost); best[to].To == 0 || total < best[to].cost {
			best[to] = Part{int32(row), int32(from), int32(to), total}
		}
	}
	for from := range word {
		offer(from, from+1, Unknown, unknownCost)
		var startPenalty, innerPenalty uint32 = fusedPenalty, 0
		if from == 0 && !Unspaced(word[0]) {
			startPenalty, innerPenalty = 0, 2*fusedPenalty
		}
		start, inner := wordSeed, Seed
		for i, r := range word[from:min(from+longest, len(word))] {
			start, inner = Hash(start, uint32(r)), Hash(inner, uint32(r))
			if s := l.find(inner); s.rowCost != 0 {
				offer(from, from+i+1, s.rowCost>>8, s.rowCost&255+innerPenalty)
			}
			if Unspaced(r) {
				if i >= longest/3 {
					break
				}
			} else if s := l.find(start); s.rowCost != 0 {
				offer(from, from+i+1, s.rowCost>>8, s.rowCost&255+startPenalty)
			}
		}
	}

	// Walking back reads only at or below the place where it writes.
	cost = int(best[len(word)].cost)
	first := len(best)
	for to := int32(len(word)); to > 0; to = best[first].From {
		first--
		best[first] = best[to]
	}
	return best[:copy(best, best[first:])], cost
}

// Unspaced reports whether r is of a script written without spaces: kana or Han.
func Unspaced(r rune) bool { return r >= 0x3040 && r <= 0x9FFF }
