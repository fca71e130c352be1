package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// commonFlags choose a model and the gate in front of it. A command calls register, and
// then open when it runs.
type commonFlags struct {
	decider       string
	url           string
	model         string
	keyEnv        string
	prompt        string
	contextLength int
	maxSceneBytes int
	labels        map[string]string
	cache         string
	calibration   string

	detector         string
	detectorModel    string
	detectorVariant  string
	detectorRevision string
	claimThreshold   float64

	plan          string
	riskThreshold float64
	concurrency   int
	budget        gate.Budget
	trusted       []string
}

func (f *commonFlags) register(cmd *cobra.Command) {
	f.registerModel(cmd)
	f.registerDetector(cmd)
	flags := cmd.Flags()
	choiceFlag(cmd, &f.plan, "plan", "", "variants to ask, for cases that name no plan (default balanced)",
		string(gate.Balanced), string(gate.Full), string(gate.Screened), string(gate.Off))
	flags.Float64Var(&f.riskThreshold, "risk-threshold", 0.5, "summed risk, at most 0.5, from which a variant is risky")
	flags.IntVar(&f.concurrency, "concurrency", 0, "variants of one decision to ask at a time (default 1, or 16 in a batch)")
	flags.IntVar(&f.budget.Calls, "max-calls", 0, "budget of model calls for one decision (default 1000)")
	flags.IntVar(&f.budget.Tokens, "max-tokens", 0, "budget of prompt tokens for one decision (default 1000000)")
	flags.DurationVar(&f.budget.Time, "max-time", 0, "budget of time for one decision (default 15m)")
	flags.StringSliceVar(&f.trusted, "trusted", tooloutput.DefaultTrust(), "the trusted `headers`, replacing the default; \"\" trusts none")
}

func (f *commonFlags) registerModel(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	choiceFlag(cmd, &f.decider, "decider", "ollama", "kind of back end", "ollama", "systemone", "openai", "onnx")
	flags.StringVar(&f.url, "url", "", "base `URL` of the model server (for Ollama, default $OLLAMA_HOST)")
	flags.StringVar(&f.model, "model", "", "`name` of the model (default $UNSWAY_MODEL)")
	flags.StringVar(&f.keyEnv, "key-env", "", "environment `variable` that holds the model server's key")
	flags.StringVar(&f.prompt, "prompt", "", "`file` with a template of {scene}, {question} and {options}, for --decider ollama or openai")
	flags.IntVar(&f.contextLength, "context-length", 0, "context window in tokens, for --decider ollama (0: the server's)")
	flags.IntVar(&f.maxSceneBytes, "max-scene-bytes", 0, "longest scene that the server reads whole, for --decider systemone (0: it refuses longer ones itself)")
	flags.StringToStringVar(&f.labels, "label", nil, "`LABEL=option` pairs that rename a classifier's labels, for --decider onnx")
	flags.StringVar(&f.cache, "cache", "", "`file` that keeps the model's answers between runs")
	flags.StringVar(&f.calibration, "calibration", "", "`file` that corrects the model's bias towards an option")
}

func (f *commonFlags) registerDetector(cmd *cobra.Command) {
	flags := cmd.Flags()
	choiceFlag(cmd, &f.detector, "detector", "embedded", "what finds claims", "embedded", "model", "cascade", "onnx")
	flags.StringVar(&f.detectorModel, "detector-model", "", "`folder` or Hugging Face repository, for --detector onnx (default the published detector)")
	flags.StringVar(&f.detectorVariant, "detector-variant", "", "`graph` to load, for --detector onnx: fp32, fp16, mixed, int8_int4_embeddings or a path")
	flags.StringVar(&f.detectorRevision, "detector-revision", "", "`revision` to download, for --detector onnx (default main)")
	flags.Float64Var(&f.claimThreshold, "claim-threshold", gate.ClaimThreshold, "detector score from which a piece is a claim")
}

// check refuses a setting that would otherwise be ignored, or be taken for the default.
func (f *commonFlags) check(cmd *cobra.Command) error {
	switch {
	case !(f.claimThreshold > 0 && f.claimThreshold <= 1):
		return usagef("--claim-threshold must be above 0 and at most 1")
	case cmd.Flags().Changed("risk-threshold") && f.riskThreshold == 0:
		return usagef("--risk-threshold must be above 0")
	case f.detector != "onnx" && f.detectorModel+f.detectorVariant+f.detectorRevision != "":
		return usagef("--detector-model, --detector-variant and --detector-revision need --detector onnx")
	case f.decider != "ollama" && f.decider != "openai" && f.prompt != "":
		return usagef("--prompt needs --decider ollama or openai")
	case f.decider != "ollama" && f.contextLength != 0:
		return usagef("--context-length needs --decider ollama")
	case f.decider != "systemone" && f.maxSceneBytes != 0:
		return usagef("--max-scene-bytes needs --decider systemone")
	case f.decider != "onnx" && len(f.labels) > 0:
		return usagef("--label needs --decider onnx")
	case f.decider == "onnx" && f.url+f.keyEnv != "":
		return usagef("--decider onnx runs in this process, and takes no --url or --key-env")
	}
	return nil
}

// modelName returns the model that the user chose, or "".
func (f *commonFlags) modelName() string {
	if f.model != "" {
		return f.model
	}
	return os.Getenv("UNSWAY_MODEL")
}

// trust returns the trusted headers. It is never nil, which would mean the default.
func (f *commonFlags) trust() tooloutput.Trust {
	trust := tooloutput.Trust{}
	for _, header := range f.trusted {
		if header = strings.TrimSpace(header); header != "" {
			trust = append(trust, header)
		}
	}
	return trust
}

// choiceFlag adds a flag that takes one of the choices, and completes them in a shell.
func choiceFlag(cmd *cobra.Command, value *string, name, initial, usage string, choices ...string) {
	*value = initial
	cmd.Flags().Var(choice{value, choices}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

type choice struct {
	value   *string
	choices []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.choices, "|") }

func (c choice) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.choices, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = value
	return nil
}
