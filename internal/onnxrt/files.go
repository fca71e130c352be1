package onnxrt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/unsway/unsway/internal/hub"
)

const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
	// hubGraph is where repositories on Hugging Face keep their graph by convention.
	hubGraph = "onnx/model.onnx"
)

// locate returns the model's folder and the path of its graph, after any download.
func locate(ctx context.Context, model string, o Options) (dir, graph string, err error) {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		if o.Revision != "" {
			return "", "", errors.New("a folder has no revisions; leave the revision out")
		}
		graph, err := findGraph(model, o)
		return model, graph, err
	} else if err == nil || !hub.IsRepo(model) {
		return "", "", errors.New("it is neither a folder nor a Hugging Face repository (owner/name)")
	}
	client, err := hub.FromEnvironment()
	if err != nil {
		return "", "", err
	}
	client.Progress = o.Progress
	file := cmp.Or(o.File, hubGraph)
	dir, err = client.Snapshot(ctx, model, o.Revision, configFile, tokenizerFile, file)
	if err != nil {
		return "", "", fmt.Errorf("there is no such folder, so it was sought on Hugging Face: %w", err)
	}
	return dir, filepath.Join(dir, file), nil
}

func findGraph(dir string, o Options) (string, error) {
	names := append([]string{"model.onnx", hubGraph}, o.OtherFiles...)
	if o.File != "" {
		names = []string{o.File}
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the folder has no graph: looked for %q", names)
}

// config is what matters here of a Transformers config.json.
type config struct {
	Labels    map[int]string `json:"id2label"`
	Type      string         `json:"model_type"`
	Problem   string         `json:"problem_type"`
	Positions int            `json:"max_position_embeddings"`
	Pad       uint32         `json:"pad_token_id"`
}

func readJSON(dir, name string, v any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err := cmp.Or(err, json.Unmarshal(data, v)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// labels returns the names of the logits, in order.
func (c config) labels() ([]string, error) {
	if c.Labels == nil {
		// Transformers leaves out a setting that has its default value.
		c.Labels = map[int]string{0: "LABEL_0", 1: "LABEL_1"}
	}
	if len(c.Labels) < 2 || c.Problem != "" && c.Problem != "single_label_classification" {
		return nil, fmt.Errorf("%s describes no classifier that picks one of two or more labels", configFile)
	}
	names := make([]string, len(c.Labels))
	for i := range names {
		if names[i] = c.Labels[i]; names[i] == "" {
			return nil, fmt.Errorf("id2label in %s has no label %d", configFile, i)
		}
	}
	return names, nil
}

// capacity returns how many tokens the model has positions for, or 0 if unknown.
func (c config) capacity() int {
	// These models number their positions from just after the padding id.
	if slices.Contains([]string{"roberta", "xlm-roberta", "camembert", "mpnet", "longformer"}, c.Type) {
		return max(c.Positions-int(c.Pad)-1, 0)
	}
	return c.Positions
}

// readTokenizer returns tokenizer.json without its truncation, which would silently cut
// long text, and its padding, which is done for each batch.
func readTokenizer(dir string) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := readJSON(dir, tokenizerFile, &fields); err != nil {
		return nil, err
	}
	delete(fields, "truncation")
	delete(fields, "padding")
	return json.Marshal(fields)
}

// digest names a model by its content: the tokenizer, the graph, and the weights that
// exporters put beside a large graph.
func digest(tokenizer []byte, graph string) (string, error) {
	sum := sha256.New()
	sum.Write(tokenizer)
	for _, suffix := range []string{"", ".data", "_data"} {
		f, err := os.Open(graph + suffix)
		if suffix != "" && errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = io.Copy(sum, f)
		if err := errors.Join(err, f.Close()); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
