package chat

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/unsway/unsway/decider/internal/letters"
	"github.com/unsway/unsway/decider/internal/remote"
)

// RequireParameters keeps OpenRouter from choosing a provider that ignores the request for logprobs.
const RequireParameters = "provider.require_parameters"

// optional maps each field that a request can do without to the words by which a server refuses it. That
// includes the fields that turn thinking off: if the model then thinks, reading its logprobs fails with an
// error.
var optional = map[string]*regexp.Regexp{
	"temperature":          regexp.MustCompile(`(?i)temperature`),
	"reasoning_effort":     regexp.MustCompile(`(?i)reasoning[_. ]?effort|reasoning is mandatory`),
	"chat_template_kwargs": regexp.MustCompile(`chat_template`),
	"response_format":      aboutSchema,
	"output_config.format": aboutSchema,
	"format":               aboutSchema,
}

// suspects are dropped one at a time, in this order, after a refusal that does not name its field.
var suspects = []struct {
	words  *regexp.Regexp
	fields []string
}{
	{remote.NoProvider, []string{"reasoning_effort", "chat_template_kwargs", "temperature", "response_format"}},
	{optional["chat_template_kwargs"], []string{"reasoning_effort"}}, // vLLM hands it to the template
}

// budgets are the names of the most tokens that a reply may have.
var budgets = []string{"max_tokens", "max_completion_tokens", "options.num_predict"}

var (
	aboutSchema   = regexp.MustCompile(`(?i)(\b|_)format\b|schema|output_config|structured|grammar`)
	aboutBudget   = regexp.MustCompile(`(?i)max_?(completion_|output_?|new_)?tokens`)
	aboutOldName  = regexp.MustCompile(`(?i)max_completion_tokens|unsupported|not supported|unknown|unrecognized|not permitted|deprecated`)
	aboutLogprobs = regexp.MustCompile(`(?i)logprobs`)
	aboutTop      = regexp.MustCompile(`(?i)top_?logprobs`)
	// number matches a number that is not part of a name such as gpt-5.
	number = regexp.MustCompile(`[\s\[(,:=](\d+)\b`)
)

// commonCap is the top_logprobs to try when a server refuses the number that was asked for, and does not
// state its limit.
const commonCap = 5

// errNotRouted marks a reply from a provider that OpenRouter chose without regard to logprobs.
var errNotRouted = errors.New("its provider gives none")

// adapt returns changed fields that might avoid err, or the same fields if it knows no such change.
func (f *form) adapt(sent Fields, err error) Fields {
	next := maps.Clone(sent)
	refusal, refused := errors.AsType[*remote.StatusError](err)
	switch {
	case errors.Is(err, letters.ErrNoRoom):
		f.makeRoom(next)
	case errors.Is(err, errNotRouted) && f.mayChange(RequireParameters):
		next[RequireParameters] = true
	case refused && refusal.AboutRequest():
		f.dropRefused(next, refusal)
		if len(next) == len(sent) && f.mayChange("top_logprobs") {
			lowerTop(next, refusal)
		}
		f.fixBudget(next, refusal)
	}
	return next
}

func (f *form) mayChange(name string) bool {
	_, pinned := f.pinned[name]
	return !pinned
}

func (f *form) dropRefused(fields Fields, refusal *remote.StatusError) {
	before := len(fields)
	for name, words := range optional {
		if f.mayChange(name) && refusal.Says(words) {
			delete(fields, name)
		}
	}
	for _, s := range suspects {
		for _, name := range s.fields {
			if len(fields) == before && f.mayChange(name) && refusal.Says(s.words) {
				delete(fields, name)
			}
		}
	}
}

// capIn returns the largest number in the refusal that is below what was asked for, or 0.
func capIn(refusal *remote.StatusError, asked int) (limit int) {
	for _, m := range number.FindAllStringSubmatch(refusal.Message, -1) {
		if n, _ := strconv.Atoi(m[1]); n < asked {
			limit = max(limit, n)
		}
	}
	return limit
}

func lowerTop(fields Fields, refusal *remote.StatusError) {
	asked, _ := fields["top_logprobs"].(int)
	limit := capIn(refusal, asked)
	switch {
	case limit > 1 && refusal.Says(aboutLogprobs):
		fields["top_logprobs"] = limit
	case asked > commonCap && refusal.Says(aboutTop):
		fields["top_logprobs"] = commonCap
	}
}

func (f *form) fixBudget(fields Fields, refusal *remote.StatusError) {
	name, tokens := f.budget(fields)
	switch limit := capIn(refusal, tokens); {
	case !refusal.Says(aboutBudget):
	case limit > ShortTokens:
		fields[name] = limit
	case fields.has("max_tokens") && refusal.Says(aboutOldName):
		if f.mayChange("max_completion_tokens") {
			fields["max_completion_tokens"] = fields["max_tokens"]
		}
		delete(fields, "max_tokens")
	default:
		f.makeRoom(fields)
	}
}

func (f *form) makeRoom(fields Fields) {
	if name, tokens := f.budget(fields); name != "" {
		fields[name] = max(tokens, f.room)
	}
}

// budget returns the field that bounds the reply, unless there is none or the user set it.
func (f *form) budget(fields Fields) (name string, tokens int) {
	if i := slices.IndexFunc(budgets, fields.has); i >= 0 && !slices.ContainsFunc(budgets, f.pinned.has) {
		name = budgets[i]
		tokens, _ = fields[name].(int)
	}
	return name, tokens
}
