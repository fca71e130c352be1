package calibration

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/unsway/unsway/internal/replace"
)

const (
	version = 1
	maxFile = 16 << 20
	maxBias = 1000 // far beyond any fit, and far from overflow
)

type stored struct {
	Version int `json:"version"`
	Calibration
}

// Load reads a file that [Calibration.Save] wrote.
func Load(path string) (*Calibration, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("calibration: %w", err)
	}
	defer f.Close()
	c, err := read(f)
	if err != nil {
		return nil, fmt.Errorf("calibration: %s: %w", path, err)
	}
	return c, nil
}

func read(r io.Reader) (*Calibration, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFile {
		return nil, fmt.Errorf("larger than %d MiB", maxFile>>20)
	}
	// Another encoding would garble a question, whose correction would then never apply.
	if !utf8.Valid(data) {
		return nil, errors.New("not UTF-8; save it as UTF-8")
	}
	var s stored
	err = json.Unmarshal(data, &s)
	switch {
	case s.Version > version:
		return nil, fmt.Errorf("its format is version %d, and this program reads version %d", s.Version, version)
	case err != nil:
		return nil, fmt.Errorf("not a calibration file: %w", err)
	case s.Version != version:
		return nil, errors.New(`not a calibration file: it has no "version"`)
	}
	// A null among numbers decodes as 0, which is a bias like any other.
	var biases struct{ Corrections []struct{ Bias []*float64 } }
	_ = json.Unmarshal(data, &biases) // it has been decoded once
	for i, r := range biases.Corrections {
		if slices.Contains(r.Bias, nil) {
			return nil, fmt.Errorf("correction %d has a null bias", i+1)
		}
	}
	return &s.Calibration, s.validate()
}

// Save writes c as JSON. A crash leaves the old file or the new one, never a part.
func (c *Calibration) Save(path string) error {
	err := c.validate()
	if err == nil {
		err = replace.File(path, 0o644, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			return encoder.Encode(stored{version, *c})
		})
	}
	if err != nil {
		return fmt.Errorf("calibration: %w", err)
	}
	return nil
}

func (c *Calibration) validate() error {
	if len(c.Corrections) == 0 {
		return errors.New("it holds no corrections")
	}
	if err := c.Read.Validate(); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, r := range c.Corrections {
		name := nameOf(r.Question, r.Options)
		switch {
		case plain(r.Question) == "":
			return errors.New("a correction has no question")
		case seen[name]:
			return fmt.Errorf("question %q has two corrections", r.Question)
		case len(r.Options) < 2 || len(r.Bias) != len(r.Options):
			return fmt.Errorf("question %q needs two or more options and a bias for each, but has %d and %d", r.Question, len(r.Options), len(r.Bias))
		case !(r.Scale >= minScale && r.Scale <= maxScale):
			return fmt.Errorf("question %q has scale %v, outside %v to %v", r.Question, r.Scale, minScale, maxScale)
		case slices.ContainsFunc(r.Bias, func(b float64) bool { return !(math.Abs(b) <= maxBias) }):
			return fmt.Errorf("question %q has a bias outside ±%d", r.Question, maxBias)
		}
		seen[name] = true
	}
	return nil
}

func nameOf(question string, options []string) string {
	name := strconv.Quote(plain(question))
	for _, option := range options {
		name += strconv.Quote(plain(option))
	}
	return name
}
