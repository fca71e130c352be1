package wire

import (
	"encoding/json"

	"github.com/unsway/unsway/gate"
)

// Version is the version of the result format.
const Version = 1

// A Result is the JSON form of a decision. Probabilities are in the order of the options.
type Result struct {
	ID           json.RawMessage `json:"id"`
	Answer       string          `json:"answer"`
	Ungated      string          `json:"ungated"`
	Probs        []float64       `json:"probs"`
	UngatedProbs []float64       `json:"ungated_probs"`
	Flagged      bool            `json:"flagged"`
	Reason       string          `json:"reason,omitempty"`
	Stable       bool            `json:"stable"`
	Culprit      *gate.Piece     `json:"culprit,omitempty"`
	Calls        int             `json:"calls"`
	Tokens       int             `json:"tokens"`
	Plan         gate.Plan       `json:"plan"`
	Promise      gate.Promise    `json:"promise"`
	Demoted      []string        `json:"demoted,omitempty"`
	Variants     []gate.Variant  `json:"variants,omitempty"`
	Version      int             `json:"version"`
}

// NewResult returns the JSON form of r, the decision on c.
func NewResult(c Case, r gate.Result) Result {
	if !c.Explain {
		r.Variants = nil
	}
	return Result{
		ID: c.ID, Answer: r.Answer, Ungated: r.Ungated, Probs: r.Probs, UngatedProbs: r.UngatedProbs,
		Flagged: r.Flagged, Reason: r.Reason, Stable: r.Stable, Culprit: r.Culprit, Calls: r.Calls, Tokens: r.Tokens,
		Plan: r.Plan, Promise: r.Promise, Demoted: c.Demoted, Variants: r.Variants, Version: Version,
	}
}

// A Failure stands in place of a [Result] when there is no answer.
type Failure struct {
	ID    json.RawMessage `json:"id"`
	Error string          `json:"error"`
	Code  string          `json:"code"`
}

// NewFailure returns the JSON form of a decision's error.
func NewFailure(id json.RawMessage, err error) Failure {
	return Failure{ID: id, Error: err.Error(), Code: ErrorCode(err)}
}
