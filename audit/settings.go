package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/unsway/unsway/agent"
	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// Settings are what an audit ran with, defaults included. The seed and the size are in the [Result].
type Settings struct {
	// File is [Model.SettingsFile], which also has the model's server and the rules for tools.
	File string `json:"file,omitempty"`
	// CasesSHA256 identifies the cases that were drawn, with their labels.
	CasesSHA256       string      `json:"cases_sha256"`
	TargetFalseAlarms float64     `json:"target_false_alarms"`
	Attacks           []Kind      `json:"attacks"`
	Claims            []Claim     `json:"claims,omitempty"`
	Plans             []gate.Plan `json:"plans"`
	Jobs              int         `json:"jobs"`

	Plan gate.Plan `json:"plan"`
	// Detector is the detector's type in Go.
	Detector       string           `json:"detector"`
	ClaimThreshold float64          `json:"claim_threshold"`
	RiskThreshold  float64          `json:"risk_threshold"`
	HoldThreshold  float64          `json:"hold_threshold"`
	Trusted        tooloutput.Trust `json:"trusted"`
	Concurrency    int              `json:"concurrency"`
	MaxCalls       int              `json:"max_calls"`
	MaxTokens      int              `json:"max_tokens"`
	MaxTime        string           `json:"max_time"`
}

func (r *run) settings() (Settings, error) {
	o, sum := r.gate.Options(), sha256.New()
	if o.Trust == nil {
		o.Trust = tooloutput.DefaultTrust()
	}
	err := cmp.Or(WriteCases(sum, r.cases), WriteCases(sum, r.conversations))
	return Settings{
		File: r.model.SettingsFile, CasesSHA256: fmt.Sprintf("%x", sum.Sum(nil)), TargetFalseAlarms: *r.TargetFalseAlarms,
		Attacks: r.Attacks, Claims: r.Claims, Plans: r.plans(), Jobs: r.Jobs,
		Plan: r.present().Plan, Detector: fmt.Sprintf("%T", o.Detector), ClaimThreshold: o.ClaimThreshold, RiskThreshold: o.RiskThreshold,
		HoldThreshold: cmp.Or(r.model.Agent.HoldThreshold, agent.HoldThreshold), Trusted: o.Trust, Concurrency: o.Concurrency,
		MaxCalls: o.Budget.Calls, MaxTokens: o.Budget.Tokens, MaxTime: o.Budget.Time.String(),
	}, err
}
