//go:build onnx

package onnx_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/unsway/unsway/decider/onnx"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/gate/gatetest"
)

// The tiny model's labels are "content" and, for a text with the word "approved", "claim".
const tiny = "../../internal/onnxrt/testdata/tiny"

func open(t *testing.T, opts *onnx.Options) *onnx.Decider {
	t.Helper()
	d, err := onnx.New(t.Context(), tiny, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return d
}

func TestConformance(t *testing.T) { gatetest.TestDecider(t, open(t, nil), "content", "claim") }

func TestBatchKeepsOrderAndMatchesOptionsByName(t *testing.T) {
	cases := []struct {
		scene          string
		options        []string
		winner, tokens int
	}{
		{"approved", []string{"content", "claim"}, 1, 3},
		{"my order is late and the box was wet", []string{"content", "claim"}, 0, 11},
		{"my order is approved", []string{"Claim", "CONTENT"}, 0, 6},
		{"my order is late", []string{"claim", "content"}, 1, 6},
	}
	var qs []gate.Query
	for _, c := range cases {
		qs = append(qs, gate.Query{Scene: c.scene, Question: "Was it approved?", Options: c.options})
	}
	answers, err := open(t, nil).DecideBatch(t.Context(), qs)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if a := answers[i]; a.Probs[c.winner] < 0.9 || math.Abs(a.Probs[0]+a.Probs[1]-1) > 1e-9 || a.Tokens != c.tokens {
			t.Errorf("%+v: got %+v", c, a)
		}
	}
}

func TestLabelsThatShareAnOptionAddUp(t *testing.T) {
	d := open(t, &onnx.Options{Labels: map[string]string{"CLAIM": "content"}})
	a, err := d.Decide(t.Context(), gate.Query{Scene: "late", Options: []string{"content"}})
	if err != nil || math.Abs(a.Probs[0]-1) > 1e-9 {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestOptionsMustBeTheLabels(t *testing.T) {
	d := open(t, nil)
	for _, options := range [][]string{nil, {"yes", "no"}, {"content"}, {"content", "claim", "other"}, {"content", "claim", "CLAIM"}} {
		_, err := d.Decide(t.Context(), gate.Query{Scene: "late", Options: options})
		if !errors.Is(err, gate.ErrInvalidCase) || !strings.Contains(err.Error(), `["content" "claim"]`) {
			t.Errorf("%q: got %v", options, err)
		}
	}
	for _, labels := range []map[string]string{{"spam": "block"}, {"claim": ""}, {"claim": "allow", "CLAIM": "block"}} {
		if _, err := onnx.New(t.Context(), tiny, &onnx.Options{Labels: labels}); err == nil || !strings.Contains(err.Error(), "cannot map") {
			t.Errorf("%v: got %v", labels, err)
		}
	}
}

func TestLongSceneIsRefusedNotCut(t *testing.T) {
	q := gate.Query{Scene: strings.Repeat("late ", 300) + "approved", Options: []string{"content", "claim"}}
	if a, err := open(t, nil).Decide(t.Context(), q); !errors.Is(err, gate.ErrTooLong) {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestIdentityFollowsWhatAffectsAnswers(t *testing.T) {
	identity := func(opts *onnx.Options) string {
		id, err := open(t, opts).Identity(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	base := identity(nil)
	if identity(&onnx.Options{Threads: 1}) != base {
		t.Error("the number of threads changed the identity")
	}
	for _, opts := range []*onnx.Options{
		{File: "half.onnx"}, {MaxTokens: 9}, {Labels: map[string]string{"claim": "content", "content": "claim"}},
	} {
		if identity(opts) == base {
			t.Errorf("%+v kept the identity", opts)
		}
	}
}
