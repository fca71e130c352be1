// Package onnx finds claims with a Transformers text classifier on ONNX Runtime: Patronus
// Protect's published claim detector, or any other with two labels.
//
// It needs cgo, the build tag onnx and two native libraries, which "make native" gets; see
// docs/onnx.md. Without the tag it still compiles, and [New] returns an error that wraps
// [errors.ErrUnsupported].
package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/onnxrt"
)

// published is the Hugging Face repository of Patronus Protect's claim detector.
const published = "patronus-studio/decision-steering-gate"

// The published detector's graphs, and the input length that it was trained on.
var variants = map[string]string{
	"fp32":                 "onnx/onnx_fp32/model.onnx",
	"fp16":                 "onnx/onnx_fp16/model_fp16.onnx",
	"mixed":                "onnx/onnx_mixed/model_mixed.onnx",
	"int8_int4_embeddings": "onnx/int8_int4_embeddings/model.onnx",
}

const trainedTokens = 128

// Options are a detector's settings. The zero value is the default.
type Options struct {
	// Variant picks the graph, and only that one is downloaded. The published detector has
	// "fp32" (563 MB, the default), "fp16" (282 MB), "mixed" (240 MB) and
	// "int8_int4_embeddings" (96 MB). For another model it is the path of an .onnx file
	// inside it, by default onnx/model.onnx or, in a folder, model.onnx.
	Variant string
	// Revision is the branch, tag or commit to download. The default is main.
	Revision string
	// Label names the label that means a claim. The default is "claim" if the model has it,
	// and else the second of two.
	Label string
	// MaxTokens is the size of the windows in which a piece is read. The default is 128.
	MaxTokens int
	// Library is the path of ONNX Runtime's shared library. The default is
	// $UNSWAY_ONNXRUNTIME, then the copy from "make native", then the system's.
	// A process loads it once.
	Library string
	// Threads is how many threads one batch uses. The default is GOMAXPROCS, up to 8.
	Threads int
	// Progress, if set, is told what is downloaded and how far it has come.
	Progress io.Writer
}

// A Detector is a [gate.Detector] that runs in this process. It is safe for concurrent use.
type Detector struct {
	model *onnxrt.Model
	claim int
}

var _ gate.Detector = (*Detector)(nil)

// New loads a model: a folder with config.json, tokenizer.json and a graph or, if there is no such folder, a
// Hugging Face repository. An empty name means Patronus Protect's published detector. Nil options mean the
// defaults. The context bounds only the loading. Close the detector after use.
func New(ctx context.Context, model string, opts *Options) (*Detector, error) {
	o := *cmp.Or(opts, &Options{})
	model = cmp.Or(model, published)
	if model == published {
		o.Variant = cmp.Or(o.Variant, "fp32")
	}
	file := cmp.Or(variants[strings.ToLower(o.Variant)], o.Variant)
	if file != "" && !strings.HasSuffix(file, ".onnx") {
		return nil, fmt.Errorf("unknown ONNX variant %q: name an .onnx file or one of %q", file, slices.Sorted(maps.Keys(variants)))
	}
	m, err := onnxrt.Open(ctx, model, onnxrt.Options{
		File: file, OtherFiles: []string{variants["fp32"]}, Revision: o.Revision,
		MaxTokens: o.MaxTokens, DefaultTokens: trainedTokens,
		Library: o.Library, Threads: o.Threads, Progress: o.Progress,
	})
	if err != nil {
		return nil, err
	}
	claim := onnxrt.Find(m.Labels, cmp.Or(o.Label, "claim"))
	if claim < 0 && o.Label == "" && len(m.Labels) == 2 {
		claim = 1
	}
	if claim < 0 {
		err := fmt.Errorf("ONNX model %q: set Label to the one of its labels %q that means a claim", model, m.Labels)
		return nil, errors.Join(err, m.Close())
	}
	return &Detector{model: m, claim: claim}, nil
}

// Score returns, for each piece, the probability that it is a claim. The model reads neither
// the question nor the options. A long piece is read in overlapping windows and gets the
// highest of their scores; one of more than 4 MiB is an error that wraps [gate.ErrTooLong].
func (d *Detector) Score(ctx context.Context, pieces []string, _ string, _ []string) ([]float64, error) {
	var windows [][]uint32
	var owners []int
	for i, piece := range pieces {
		ids, err := d.model.Encode(ctx, piece)
		if err != nil {
			return nil, err
		}
		for _, w := range d.model.Windows(ids) {
			windows, owners = append(windows, w), append(owners, i)
		}
	}
	probs, err := d.model.Classify(ctx, windows)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(pieces))
	for w, i := range owners {
		scores[i] = max(scores[i], probs[w][d.claim])
	}
	return scores, nil
}

// Close frees the model's memory. Calls to Score fail from then on.
func (d *Detector) Close() error { return d.model.Close() }
