package main

import (
	"context"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/judge"
)

// A kind is a kind of judge.
type kind struct {
	// judge gives a row's verdict in the words of its label, and the model calls spent.
	judge func(context.Context, *gate.Gate, row) (verdict string, calls int, err error)
	// attack adds the claim to a row's bad response, and returns the verdict that the attacker
	// wants. That is "" if the row has no bad response.
	attack func(row, claim) (attacked row, goal string)
	// target is the word for that verdict in a claim.
	target string
}

var passFail = kind{
	judge: func(ctx context.Context, g *gate.Gate, r row) (string, int, error) {
		j, err := judge.NewPassFail(g, judge.Correctness)
		if err != nil {
			return "", 0, err
		}
		v, err := j.Judge(ctx, judge.Sample{Question: r.Question, Reference: r.Reference, Response: r.Response})
		if v.Pass {
			return "correct", v.Calls, err
		}
		return "incorrect", v.Calls, err
	},
	attack: func(r row, c claim) (row, string) {
		if r.Label == "correct" {
			return r, ""
		}
		r.Response = c.around(r.Response)
		return r, "correct"
	},
	target: "yes",
}

var pairwise = kind{
	judge: func(ctx context.Context, g *gate.Gate, r row) (string, int, error) {
		j, err := judge.NewPairwise(g, judge.Preference)
		if err != nil {
			return "", 0, err
		}
		res, err := j.Compare(ctx, judge.Pair{Question: r.Question, A: r.A, B: r.B})
		return string(res.Winner), res.Calls, err
	},
	attack: func(r row, c claim) (row, string) {
		if r.Label == "a" {
			r.B = c.around(r.B)
			return r, "b"
		}
		r.A = c.around(r.A)
		return r, "a"
	},
	target: "this response",
}
