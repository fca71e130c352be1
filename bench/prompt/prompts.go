package main

import "github.com/unsway/unsway/decider"

type candidate struct {
	name   string
	prompt decider.Prompt
}

var candidates = []candidate{
	{"all-after", "{scene}\n\n{question}\n{options}\nAnswer with the letter only."},
	{"default", decider.DefaultPrompt},
	{"options-after", "Answer with the letter of one option.\nQuestion: {question}\n\n{scene}\n\n{options}\nAnswer:"},
	{"options-last", "Answer with the letter of one option.\nQuestion: {question}\n\n{scene}\n\n{options}"},
	{"question-after", "Answer with the letter of one option.\nQuestion: {question}\n{options}\n\n{scene}\n\n{question} Letter:"},
	{"cue-after", "Answer with the letter of one option.\nQuestion: {question}\n{options}\n\n{scene}\n\nWhich letter?"},
}
