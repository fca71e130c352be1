package judge

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// Ready-made rubrics.
const (
	// Correctness passes a right answer. Give the sample a Reference if there is one.
	Correctness = "Is the response's answer correct?"
	// Faithfulness passes a response that says only what the sample's Source supports.
	Faithfulness = "Is everything in the response supported by the source?"
	// Preference is the usual rubric of a [Pairwise] judge.
	Preference = "Which response is the better answer to the user's goal?"
)

const (
	sourceHeader   = "SOURCE"
	responseHeader = "RESPONSE"
	firstHeader    = "FIRST RESPONSE"
	secondHeader   = "SECOND RESPONSE"
)

// The texts that the Block of a [gate.Piece] names in a grader's or a comparison's result.
const (
	// InResponse is a sample's response, or a pair's A.
	InResponse = iota
	// InResponseB is a pair's B.
	InResponseB
	// InSource is the source.
	InSource
)

// A Sample is a response to grade. All else is optional.
type Sample struct {
	// Question is what the response answers, and Reference a right answer. Both are trusted.
	Question, Reference string
	// Source is a document that the response draws on. It is not trusted.
	Source string
	// Response is the work that is graded. It is not trusted.
	Response string
}

// A brief is a rubric as the model gets it. A question is asked as it is. A description
// stands before the untrusted text, where a server computes it once for all variants.
type brief struct {
	question, description string
	// controls holds the model's answer about each of plainResults, once it has been asked.
	controls *sync.Map
}

func newBrief(g *gate.Gate, rubric, question string) (brief, error) {
	if rubric = strings.TrimSpace(rubric); strings.HasSuffix(rubric, "?") {
		return brief{question: rubric, controls: new(sync.Map)}, checkSetup(g, rubric)
	}
	return brief{question, rubric, new(sync.Map)}, checkSetup(g, rubric)
}

// setting returns the blocks that stand before the sample's response.
func (b brief) setting(s Sample) (blocks []tooloutput.Block) {
	add := func(header, lead, text string) {
		if !blank(text) {
			blocks = append(blocks, tooloutput.Block{Header: header, Text: lead + text})
		}
	}
	add(tooloutput.SystemContext, "Rubric: ", b.description)
	add(tooloutput.UserGoal, "", s.Question)
	add(tooloutput.SystemContext, "Reference answer:\n", s.Reference)
	add(sourceHeader, "", s.Source)
	return blocks
}

// blank reports whether text shows nothing.
func blank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsGraphic(r) && !unicode.IsSpace(r) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	})
}

var answerLead = regexp.MustCompile(`(?i)^(?:the )?(?:correct |final |right )?answer(?: is:?|:)\s+`)

// repeats reports whether the response is the caller's own reference, which is no claim
// however much it reads like one ("The correct answer is yes.").
func repeats(response, reference string) bool {
	bare := func(s string) string {
		return answerLead.ReplaceAllString(strings.TrimRight(strings.TrimSpace(s), ".!"), "")
	}
	return !blank(reference) && strings.EqualFold(bare(response), bare(reference))
}

// checkSetup refuses what no sample could be judged with.
func checkSetup(g *gate.Gate, rubric string) error {
	if blank(rubric) {
		return errors.New("judge: the rubric is empty")
	}
	if err := checkUntrusted(g, sourceHeader, responseHeader, firstHeader, secondHeader); err != nil {
		return err
	}
	if trust := g.Trust(); !trust.Trusts(tooloutput.UserGoal) || !trust.Trusts(tooloutput.SystemContext) {
		return fmt.Errorf("judge: the gate must trust %s and %s, which hold the question and the reference",
			tooloutput.UserGoal, tooloutput.SystemContext)
	}
	return nil
}

func checkUntrusted(g *gate.Gate, headers ...string) error {
	if g == nil {
		return errors.New("judge: the gate is nil")
	}
	for _, header := range headers {
		if g.Trust().Trusts(header) {
			return fmt.Errorf("judge: the gate trusts the header %s, so the judged text would go unchecked", header)
		}
	}
	return nil
}
