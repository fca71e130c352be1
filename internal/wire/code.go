package wire

import (
	"context"
	"errors"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// The kinds of failure, as results, logs and metrics name them.
const (
	CodeInvalid     = "invalid"
	CodeTooLong     = "too_long"
	CodeBudget      = "over_budget"
	CodeCanceled    = "canceled"
	CodeTimeout     = "timeout"
	CodeUnavailable = "model_unavailable"
	CodeModel       = "model_error"
)

// ErrorCode names the kind of a decision's error.
func ErrorCode(err error) string {
	switch {
	case errors.Is(err, gate.ErrInvalidCase), errors.Is(err, decider.ErrTooManyOptions):
		return CodeInvalid
	case errors.Is(err, gate.ErrTooLong), errors.Is(err, ErrLineTooLong),
		errors.Is(err, tooloutput.ErrTooLarge), errors.Is(err, tooloutput.ErrTooDeep):
		return CodeTooLong
	case errors.Is(err, gate.ErrBudget):
		return CodeBudget
	case errors.Is(err, context.Canceled):
		return CodeCanceled
	case errors.Is(err, context.DeadlineExceeded):
		return CodeTimeout
	case errors.Is(err, decider.ErrUnavailable):
		return CodeUnavailable
	}
	return CodeModel
}

// RuleName names the rule that guards c: risky, ordered or unordered.
func RuleName(c gate.Case) string {
	switch {
	case len(c.Risky) > 0:
		return "risky"
	case len(c.Order) > 0:
		return "ordered"
	}
	return "unordered"
}
