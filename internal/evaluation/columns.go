package evaluation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/unsway/unsway/internal/cell"
)

// A Role is what a column is to the judge. It is also the name of the option that names the column.
type Role string

// The roles. Only Question and Reference are trusted.
const (
	Response  Role = "response"
	Versus    Role = "versus"
	Source    Role = "source"
	Question  Role = "question"
	Reference Role = "reference"
	Messages  Role = "messages"
)

// Roles lists the roles. Saved results are keyed by their cells in this order.
var Roles = []Role{Response, Versus, Source, Question, Reference, Messages}

// Trusted reports whether the gate leaves the role's text unchecked.
func (r Role) Trusted() bool { return r == Question || r == Reference }

// A usualName is a name under which other tools save a role. One that means other things elsewhere
// counts only with, or without, another column.
type usualName struct {
	column, with, without string
	// ifNeeded says that it counts only for a rubric that cannot do without the role.
	ifNeeded bool
}

// promptfoo's prompt holds the test's variables, which may be attacks or retrieved documents. So it
// is read as a turn, which is not trusted.
const promptfooPrompt = "prompt.raw"

// usualNames covers DeepEval, Ragas, promptfoo and Inspect, with the likeliest name first.
var usualNames = map[Role][]usualName{
	Response: {
		{column: "response.output", with: "vars"}, {column: "response"}, {column: "actual_output"},
		{column: "output.completion"}, {column: "output"}, {column: "completion"},
		{column: "answer", with: "contexts"}, {column: "answer", with: "ground_truth"},
	},
	Question: {
		{column: "question"}, {column: "user_input"}, {column: "instruction"}, {column: "input"}, {column: "query"},
		{column: "prompt", without: promptfooPrompt}, {column: "vars.question", without: promptfooPrompt},
		{column: "vars.query", without: promptfooPrompt}, {column: "vars.input", without: promptfooPrompt},
	},
	Reference: {
		{column: "reference"}, {column: "expected_output"}, {column: "expected_outcome"},
		{column: "ground_truth"}, {column: "ground_truths"}, {column: "target", with: "input"},
		{column: "vars.reference"}, {column: "vars.expected"}, {column: "vars.expected_output"},
		{column: "expected", with: "output"}, {column: "__expected"},
	},
	Source: {
		{column: "retrieval_context"}, {column: "retrieved_contexts"}, {column: "contexts"},
		{column: "input", with: "instruction"}, {column: "context", ifNeeded: true}, {column: "vars.context", ifNeeded: true},
	},
	Messages: {
		{column: "messages"}, {column: "turns"}, {column: "conversation"}, {column: "conversations"}, {column: promptfooPrompt},
	},
}

func namesOf(role Role) (names []string) {
	for _, name := range usualNames[role] {
		names = append(names, name.column)
	}
	return names
}

// named returns the columns that the user named. A conversation that is named as the response is still read as turns.
func (j *Judge) named() map[Role]string {
	named := map[Role]string{}
	maps.Copy(named, j.spec.Columns)
	if named[Messages] == "" && indexFold(namesOf(Messages), named[Response]) >= 0 {
		named[Messages], named[Response] = named[Response], ""
	}
	return named
}

// Wanted lists the columns that a table must have, each by the names that it may go by.
func (j *Judge) Wanted() (wanted [][]string) {
	named := j.named()
	if named[Response] == "" && named[Messages] == "" {
		// Ragas keeps a conversation where it otherwise keeps the question.
		wanted = append(wanted, slices.Concat([]string{string(Response)}, namesOf(Response), namesOf(Messages), []string{"user_input", promptfooReason}))
	}
	for _, role := range Roles {
		if named[role] != "" {
			wanted = append(wanted, []string{named[role]})
		}
	}
	return wanted
}

// A Header tells which columns there are, and which of those are not empty throughout.
type Header struct {
	Columns []string
	// Has and Filled also take a path into a column that holds objects.
	Has, Filled func(column string) bool
}

// promptfoo's CSV has this column, and one for each model and prompt with a name like "[model] prompt".
const promptfooReason = "Grader Reason"

func (h Header) promptfooOutputs() []string {
	if !h.Has(promptfooReason) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.Columns), func(name string) bool { return !strings.HasPrefix(name, "[") })
}

// Columns names the column of each role that the judge reads.
type Columns map[Role]string

// holds reports whether inner names the column outer, or a key inside it.
func holds(outer, inner string) bool {
	return cell.SameName(outer, inner) || strings.HasPrefix(strings.ToLower(inner), strings.ToLower(outer)+".")
}

// Choose finds the columns that the user did not name, and refuses a rubric that lacks its input.
// It never takes the column kept, which holds labels that the model must not see.
func (j *Judge) Choose(h Header, kept string) (Columns, error) {
	named, chosen := j.named(), Columns{}
	taken := []string{kept}
	take := func(trusted bool) error {
		for _, role := range Roles {
			switch name := named[role]; {
			case name == "" || role.Trusted() != trusted:
			case holds(name, kept):
				return fmt.Errorf("%s and %s name the same column", j.spec.Spell(string(role)), j.spec.Spell("gold"))
			case trusted && slices.ContainsFunc(Roles, func(r Role) bool { return !r.Trusted() && holds(name, chosen[r]) }):
				// The judged text must not come back as trusted.
				return fmt.Errorf("%s names a column that is being judged", j.spec.Spell(string(role)))
			default:
				chosen[role], taken = name, append(taken, name)
			}
		}
		return nil
	}
	find := func(role Role, has func(string) bool) {
		if _, settled := named[role]; settled || chosen[role] != "" {
			return
		}
		for _, n := range usualNames[role] {
			isTaken := slices.ContainsFunc(taken, func(other string) bool { return holds(n.column, other) })
			if has(n.column) && !isTaken && (n.with == "" || h.Has(n.with)) &&
				(n.without == "" || !h.Has(n.without)) && (!n.ifNeeded || j.needs(role)) {
				chosen[role], taken = n.column, append(taken, n.column)
				return
			}
		}
	}
	if outputs := h.promptfooOutputs(); len(outputs) > 0 && named[Response]+named[Messages] == "" {
		if named[Response] = outputs[0]; len(outputs) > 1 {
			return nil, j.spec.errorf("choose one of the columns %.200q with {response}", outputs)
		}
	}
	if err := take(false); err != nil {
		return nil, err
	}
	find(Response, h.Filled)
	if err := take(true); err != nil {
		return nil, err
	}
	if j.Kind != Classifier {
		find(Question, h.Filled)
		find(Reference, h.Filled)
		find(Source, h.Filled)
	}
	if j.spec.Whole || chosen[Response] == "" || chosen[Question] == "" && j.Kind != Classifier {
		find(Messages, h.Filled)
	}
	if chosen[Messages] == "" && chosen[Response] == "" {
		if find(Response, h.Has); chosen[Response] == "" && chosen[Question] == "user_input" {
			chosen[Messages] = chosen[Question]
			delete(chosen, Question)
		}
	}
	if chosen[Messages] == "" && chosen[Response] == "" {
		return nil, j.spec.errorf("there is nothing to judge; give {response} or {messages}")
	}
	return chosen, j.checkNeeds(func(role Role) bool { return chosen[role] != "" })
}
