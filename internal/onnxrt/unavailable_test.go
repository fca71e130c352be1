//go:build !onnx

package onnxrt

import (
	"errors"
	"strings"
	"testing"
)

func TestWithoutTheTagOpenSaysWhatToDo(t *testing.T) {
	_, err := Open(t.Context(), "testdata/tiny", Options{})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "make build-onnx") {
		t.Errorf("got %v", err)
	}
}
