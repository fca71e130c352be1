//go:build onnx && cgo

package onnxrt

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// The binding's environment is a process global with no lock of its own.
var runtimeMu sync.Mutex

// startRuntime loads ONNX Runtime, unless this package or the program already has. It is
// never unloaded, as other sessions in the process may live on.
func startRuntime(library string) error {
	runtimeMu.Lock()
	defer runtimeMu.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	// The runtime reads this as it loads, before DisableTelemetry can be called.
	if _, set := os.LookupEnv("ORT_DISABLE_TELEMETRY"); !set {
		if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
			return err
		}
	}
	ort.SetSharedLibraryPath(cmp.Or(library, os.Getenv("UNSWAY_ONNXRUNTIME"), defaultLibrary()))
	// Errors come back as values; the runtime would also print them.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf(`cannot load ONNX Runtime 1.24 or later; run "make native" in a clone of unsway, `+
			"or set UNSWAY_ONNXRUNTIME to the shared library: %w", err)
	}
	return ort.DisableTelemetry()
}

// defaultLibrary returns the copy that "make native" installs, or else a name for the
// system's loader to find.
func defaultLibrary() string {
	name := "libonnxruntime.so"
	switch runtime.GOOS {
	case "darwin":
		name = "libonnxruntime.dylib"
	case "windows":
		name = "onnxruntime.dll"
	}
	cache := os.Getenv("UNSWAY_CACHE")
	if cache == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return name
		}
		cache = filepath.Join(home, ".cache", "unsway")
	}
	installed := filepath.Join(cache, "rig", "lib", name)
	if _, err := os.Stat(installed); err != nil {
		return name
	}
	return installed
}
