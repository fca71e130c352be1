//go:build !onnx || !cgo

package onnxrt

import (
	"errors"
	"fmt"
)

var errNotBuilt = fmt.Errorf(`%w: this build cannot run ONNX models. In a clone of unsway, "make build-onnx" builds `+
	`the command with them; for your own program, run "make native" there and build with cgo and "-tags onnx" (docs/onnx.md)`,
	errors.ErrUnsupported)

func startRuntime(string) error { return errNotBuilt }

func newEngine([]byte, string, int, int) (engine, error) { return nil, errNotBuilt }
