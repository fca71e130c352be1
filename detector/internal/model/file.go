package model

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"
)

const (
	header = "UNSWAYCW\x02\x00\x00\x00" // the magic and format version

	// wordingSteps is the number of steps to 1 in a stored wording weight, which is one byte.
	wordingSteps = 32
)

// dense returns the trained parameters other than Wording.
func (w *Weights) dense() []*float32 {
	var all []*float32
	add := func(values []float32) {
		for i := range values {
			all = append(all, &values[i])
		}
	}
	for i := range w.Kernel {
		add(w.Kernel[i][:])
	}
	for i := range w.Flagged {
		add(w.Flagged[i][:])
	}
	add(w.Edge[:])
	add(w.Output[:])
	for i := range w.Hidden {
		add(w.Hidden[i][:])
	}
	add(w.HiddenBias[:])
	add(w.HiddenOutput[:])
	return append(all, &w.Bias)
}

// stored returns what stands before Wording in the file.
func (w *Weights) stored() []*float32 { return append(w.dense(), &w.Shift, &w.Spread) }

// Encode returns the weights as a file that [Decode] reads.
func (w *Weights) Encode() []byte {
	data := []byte(header)
	for _, p := range w.stored() {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(*p))
	}
	for _, x := range &w.Wording {
		data = append(data, byte(int8(min(127, max(-127, math.Round(float64(x)*wordingSteps))))))
	}
	return data
}

// Decode reads a weights file.
func Decode(data string) (*Weights, error) {
	w := new(Weights)
	dense := w.stored()
	body, ok := strings.CutPrefix(data, header)
	if !ok || len(body) != 4*len(dense)+buckets {
		return nil, errors.New("not a weights file of version 2")
	}
	for i, p := range dense {
		*p = math.Float32frombits(binary.LittleEndian.Uint32([]byte(body[4*i:][:4])))
	}
	body = body[4*len(dense):]
	for i := range w.Wording {
		w.Wording[i] = float32(int8(body[i])) / wordingSteps
	}
	return w, nil
}
