//go:build onnx && cgo

package onnxrt

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/daulet/tokenizers"
	"github.com/x448/float16"
	ort "github.com/yalue/onnxruntime_go"
)

const (
	idsInput     = "input_ids"
	maskInput    = "attention_mask"
	typesInput   = "token_type_ids"
	logitsOutput = "logits"
)

type native struct {
	tokenizer *tokenizers.Tokenizer
	session   *ort.DynamicAdvancedSession
	inputs    []string
	labels    int
	// half says that the logits are 16-bit floats.
	half bool
}

func newEngine(tokenizer []byte, graph string, labels, threads int) (engine, error) {
	n := &native{labels: labels}
	if err := n.inspect(graph); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	// Spinning threads would take the cores from a model server on the same machine.
	err = cmp.Or(options.SetIntraOpNumThreads(threads), options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"))
	if err != nil {
		return nil, err
	}
	if n.tokenizer, err = tokenizers.FromBytes(tokenizer, tokenizers.WithEncodeSpecialTokens()); err != nil {
		return nil, fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	if n.session, err = ort.NewDynamicAdvancedSession(graph, n.inputs, []string{logitsOutput}, options); err != nil {
		return nil, errors.Join(err, n.tokenizer.Close())
	}
	return n, nil
}

// inspect checks that the graph is a text classifier, and notes its inputs and output type.
func (n *native) inspect(graph string) error {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer destroy(options)
	if err := options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll); err != nil {
		return err
	}
	inputs, outputs, err := ort.GetInputOutputInfoWithOptions(graph, options)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		if !slices.Contains([]string{idsInput, maskInput, typesInput}, in.Name) {
			return fmt.Errorf("the graph is no text classifier: it wants an input %q", in.Name)
		}
		n.inputs = append(n.inputs, in.Name)
	}
	if !slices.Contains(n.inputs, idsInput) || !slices.Contains(n.inputs, maskInput) {
		return fmt.Errorf("the graph must take %s and %s, but takes %q", idsInput, maskInput, n.inputs)
	}
	i := slices.IndexFunc(outputs, func(out ort.InputOutputInfo) bool { return out.Name == logitsOutput })
	if i < 0 || len(outputs[i].Dimensions) != 2 {
		return fmt.Errorf("the graph is no text classifier: it has no output %q of shape [batch, labels]", logitsOutput)
	}
	if width := int(outputs[i].Dimensions[1]); width > 0 && width != n.labels {
		return fmt.Errorf("the graph has %d labels, but %s names %d", width, configFile, n.labels)
	}
	n.half = outputs[i].DataType == ort.TensorElementDataTypeFloat16
	return nil
}

func (n *native) encode(text string, framed bool) ([]uint32, error) {
	encoding, err := n.tokenizer.EncodeWithOptionsErr(text, framed)
	return encoding.IDs, err
}

func (n *native) run(ctx context.Context, b batch) ([]float32, error) {
	data := map[string][]int64{idsInput: b.ids, maskInput: b.mask, typesInput: make([]int64, len(b.ids))}
	inputs := make([]ort.Value, len(n.inputs))
	for i, name := range n.inputs {
		tensor, err := ort.NewTensor(ort.NewShape(int64(b.rows), int64(b.width)), data[name])
		if err != nil {
			return nil, err
		}
		defer destroy(tensor)
		inputs[i] = tensor
	}

	logits := make([]float32, b.rows*n.labels)
	shape := ort.NewShape(int64(b.rows), int64(n.labels))
	if !n.half {
		output, err := ort.NewTensor(shape, logits)
		if err != nil {
			return nil, err
		}
		defer destroy(output)
		return logits, n.runUntil(ctx, inputs, output)
	}
	raw := make([]byte, 2*len(logits))
	output, err := ort.NewCustomDataTensor(shape, raw, ort.TensorElementDataTypeFloat16)
	if err != nil {
		return nil, err
	}
	defer destroy(output)
	err = n.runUntil(ctx, inputs, output)
	for i := range logits {
		logits[i] = float16.Frombits(binary.NativeEndian.Uint16(raw[2*i:])).Float32()
	}
	return logits, err
}

// runUntil runs the graph, and stops it between two operators when ctx ends.
func (n *native) runUntil(ctx context.Context, inputs []ort.Value, output ort.Value) error {
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	defer destroy(options)
	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	err = n.session.RunWithOptions(inputs, []ort.Value{output}, options)
	if !stop() {
		// The options must outlive the call that is using them.
		return errors.Join(err, <-terminated)
	}
	return err
}

func (n *native) Close() error { return errors.Join(n.session.Destroy(), n.tokenizer.Close()) }

// destroy frees a native value. That fails only for one already freed.
func destroy(v interface{ Destroy() error }) { _ = v.Destroy() }
