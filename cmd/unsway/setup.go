package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/cache"
	"github.com/unsway/unsway/decider/calibration"
	"github.com/unsway/unsway/decider/ollama"
	onnxdecider "github.com/unsway/unsway/decider/onnx"
	"github.com/unsway/unsway/decider/openai"
	"github.com/unsway/unsway/decider/systemone"
	"github.com/unsway/unsway/detector"
	onnxdetector "github.com/unsway/unsway/detector/onnx"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/terminal"
)

// A setup is what the common flags describe, ready for use. A command may wrap its
// decider or change its options before it calls newGate.
type setup struct {
	model string
	// backEnd is the model alone. Decider is backEnd behind the cache and the calibration.
	backEnd, decider gate.Decider
	options          gate.Options
	// detectorKind is the value of --detector.
	detectorKind string
	closers      []io.Closer
	warnings     io.Writer
}

// open builds the decider, the detector and the gate's options. Close the setup after use.
// To open several models, copy the flags and set the copy's model.
func (f *commonFlags) open(cmd *cobra.Command) (*setup, error) { return f.build(cmd, true) }

// openDetector is open for a command that needs a decider only if the detector asks one.
func (f *commonFlags) openDetector(cmd *cobra.Command) (*setup, error) {
	return f.build(cmd, f.detector == "model" || f.detector == "cascade")
}

func (f *commonFlags) build(cmd *cobra.Command, withDecider bool) (*setup, error) {
	if err := f.check(cmd); err != nil {
		return nil, err
	}
	s := &setup{model: f.modelName(), detectorKind: f.detector, warnings: cmd.ErrOrStderr(), options: gate.Options{
		Plan:           gate.Plan(f.plan),
		ClaimThreshold: f.claimThreshold,
		RiskThreshold:  f.riskThreshold,
		Trust:          f.trust(),
		Concurrency:    f.concurrency,
		Budget:         f.budget,
	}}
	var err error
	if withDecider {
		err = f.addDecider(cmd, s)
	}
	if err == nil {
		err = f.addDetector(cmd, s)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// newGate returns a gate with the setup's present decider and options.
func (s *setup) newGate() (*gate.Gate, error) {
	g, err := gate.New(s.decider, &s.options)
	if err != nil {
		return nil, usageError{err}
	}
	return g, nil
}

// useDecider replaces the decider, for a detector that asks the model too.
func (s *setup) useDecider(d gate.Decider) {
	s.decider = d
	switch s.detectorKind {
	case "model":
		s.options.Detector = gate.AskModel(d)
	case "cascade":
		s.options.Detector = gate.Cascade(detector.Embedded{}, gate.AskModel(d))
	}
}

func (s *setup) close() {
	for _, c := range slices.Backward(s.closers) {
		if err := c.Close(); err != nil {
			fmt.Fprintln(s.warnings, "unsway: warning:", terminal.Safe(err.Error()))
		}
	}
}

func (f *commonFlags) addDecider(cmd *cobra.Command, s *setup) (err error) {
	if s.backEnd, err = f.newBackEnd(cmd, s.model); err != nil {
		return err
	}
	if c, ok := s.backEnd.(io.Closer); ok {
		s.closers = append(s.closers, c)
	}
	d := s.backEnd
	if f.cache != "" {
		cached, err := cache.New(d, &cache.Options{Path: f.cache})
		if err != nil {
			return err
		}
		d, s.closers = cached, append(s.closers, cached)
	}
	if f.calibration != "" {
		corrections, err := calibration.Load(f.calibration)
		if err != nil {
			return err
		}
		if d, err = calibration.New(d, corrections); err != nil {
			return err
		}
	}
	s.useDecider(d)
	return nil
}

func (f *commonFlags) newBackEnd(cmd *cobra.Command, model string) (gate.Decider, error) {
	prompt, err := f.readPrompt()
	if err != nil {
		return nil, err
	}
	switch f.decider {
	case "systemone":
		return systemone.New(model, &systemone.Options{URL: f.url, KeyEnv: f.keyEnv, MaxBytes: f.maxSceneBytes})
	case "openai":
		return openai.New(model, &openai.Options{URL: f.url, KeyEnv: f.keyEnv, Prompt: prompt})
	case "onnx":
		if model == "" {
			return nil, usagef("no model chosen: give --model a folder or a Hugging Face repository")
		}
		return onnxdecider.New(cmd.Context(), model, &onnxdecider.Options{Labels: f.labels, Progress: cmd.ErrOrStderr()})
	}
	opts := &ollama.Options{URL: f.url, KeyEnv: f.keyEnv, Prompt: prompt, ContextLength: f.contextLength}
	if model == "" {
		return nil, usagef("no model chosen: give --model NAME, or set $UNSWAY_MODEL.\n%s", describeInstalled(cmd.Context(), opts))
	}
	return ollama.New(model, opts)
}

func (f *commonFlags) readPrompt() (decider.Prompt, error) {
	if f.prompt == "" {
		return "", nil
	}
	data, err := os.ReadFile(f.prompt)
	if err != nil {
		return "", fmt.Errorf("--prompt: %w", err)
	}
	// An editor's byte order mark and line ends would become tokens of every call.
	text := strings.TrimSpace(strings.NewReplacer("\ufeff", "", "\r\n", "\n").Replace(string(data)))
	if text == "" {
		return "", fmt.Errorf("--prompt: %s is empty", f.prompt)
	}
	return decider.Prompt(text), nil
}

func (f *commonFlags) addDetector(cmd *cobra.Command, s *setup) error {
	switch f.detector {
	case "embedded":
		s.options.Detector = detector.Embedded{}
	case "onnx":
		d, err := onnxdetector.New(cmd.Context(), f.detectorModel, &onnxdetector.Options{
			Variant: f.detectorVariant, Revision: f.detectorRevision, Progress: cmd.ErrOrStderr(),
		})
		if err != nil {
			return err
		}
		s.options.Detector, s.closers = d, append(s.closers, d)
	}
	return nil
}
