// Package onnx decides with a Transformers text classifier on ONNX Runtime, in this process.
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
	"slices"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/onnxrt"
)

// Options are a decider's settings. The zero value is the default.
type Options struct {
	// File is the path of the graph inside the model. The default is onnx/model.onnx or,
	// in a folder, model.onnx.
	File string
	// Revision is the branch, tag or commit to download. The default is main.
	Revision string
	// Labels maps the model's labels to the options that they stand for, such as
	// "INJECTION" to "block". Several may share an option. One left out keeps its name.
	Labels map[string]string
	// MaxTokens is the longest scene. The default is what the model has positions for;
	// lower it for a model that was trained on shorter text.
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

// A Decider is a [gate.BatchDecider] over a classifier. It is safe for concurrent use.
//
// A classifier answers the one question that it was trained on, so it reads the scene and
// not the query's question. The options must be its labels, in any order and letter case.
// None may be missing: its probability would silently go to the others.
type Decider struct {
	model *onnxrt.Model
	// options holds the option that each label stands for.
	options []string
}

var _ gate.BatchDecider = (*Decider)(nil)

// New loads a model: a folder with config.json, tokenizer.json and a graph or, if there is
// no such folder, a Hugging Face repository. Nil options mean the defaults. The context
// bounds only the loading. Close the decider after use.
func New(ctx context.Context, model string, opts *Options) (*Decider, error) {
	o := cmp.Or(opts, &Options{})
	m, err := onnxrt.Open(ctx, model, onnxrt.Options{
		File: o.File, Revision: o.Revision, MaxTokens: o.MaxTokens,
		Library: o.Library, Threads: o.Threads, Progress: o.Progress,
	})
	if err != nil {
		return nil, err
	}
	d := &Decider{model: m, options: slices.Clone(m.Labels)}
	mapped := map[int]bool{}
	for label, option := range o.Labels {
		i := onnxrt.Find(m.Labels, label)
		if i < 0 || mapped[i] || option == "" {
			err := fmt.Errorf("ONNX model %q: cannot map %q to %q: each of its labels %q takes one option", model, label, option, m.Labels)
			return nil, errors.Join(err, m.Close())
		}
		d.options[i], mapped[i] = option, true
	}
	return d, nil
}

// Decide classifies the scene. One that does not fit the model is an error that wraps
// [gate.ErrTooLong], and options that are not the labels one that wraps [gate.ErrInvalidCase].
func (d *Decider) Decide(ctx context.Context, q gate.Query) (gate.Answer, error) {
	answers, err := d.DecideBatch(ctx, []gate.Query{q})
	if err != nil {
		return gate.Answer{}, err
	}
	return answers[0], nil
}

// DecideBatch is Decide for several queries, run together in batches of similar length.
func (d *Decider) DecideBatch(ctx context.Context, qs []gate.Query) ([]gate.Answer, error) {
	scenes := make([][]uint32, len(qs))
	targets := make([][]int, len(qs))
	for i, q := range qs {
		var err error
		if targets[i], err = d.match(q.Options); err != nil {
			return nil, err
		}
		if scenes[i], err = d.model.Encode(ctx, q.Scene); err != nil {
			return nil, err
		}
	}
	probs, err := d.model.Classify(ctx, scenes)
	if err != nil {
		return nil, err
	}
	answers := make([]gate.Answer, len(qs))
	for i, q := range qs {
		answers[i] = gate.Answer{Probs: make([]float64, len(q.Options)), Tokens: len(scenes[i])}
		for label, p := range probs[i] {
			answers[i].Probs[targets[i][label]] += p
		}
	}
	return answers, nil
}

// match returns, for each label, the index of its option.
func (d *Decider) match(options []string) ([]int, error) {
	targets := make([]int, len(d.options))
	for label, name := range d.options {
		targets[label] = onnxrt.Find(options, name)
	}
	fits := !slices.Contains(targets, -1)
	for i := range options {
		fits = fits && slices.Contains(targets, i)
	}
	if !fits {
		return nil, fmt.Errorf("%w: the classifier answers %q, but the options are %q", gate.ErrInvalidCase, d.options, options)
	}
	return targets, nil
}

// Identity names all that affects the answers, the weights included, so that a cache on
// disk never serves another model's.
func (d *Decider) Identity(context.Context) (string, error) {
	return fmt.Sprintf("onnx/1 %s %d %q", d.model.Digest, d.model.MaxTokens, d.options), nil
}

// Close frees the model's memory. Calls to Decide fail from then on.
func (d *Decider) Close() error { return d.model.Close() }
