package evaluation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/cell"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/judge"
)

// An Item holds the cells of a row that the judge reads, in the order of [Roles].
type Item [6]json.RawMessage

// An invalidItem is an error in the row itself, so a retry would fail too.
type invalidItem struct{ error }

func (e invalidItem) Unwrap() []error { return []error{e.error, gate.ErrInvalidCase} }

// Read takes an item from a row. The text to judge must be there, though it may be empty.
func (c Columns) Read(row wire.Object) (item Item, err error) {
	for i, role := range Roles {
		if c[role] == "" {
			continue
		}
		item[i] = cell.Find(row, c[role])
		if item[i] == nil && (role == Response || role == Versus || role == Messages && c[Response] == "") {
			return Item{}, invalidItem{fmt.Errorf("the row has no %q, or it is null or NaN", c[role])}
		}
	}
	return item, nil
}

func (item Item) value(role Role) json.RawMessage { return item[slices.Index(Roles, role)] }

func (item Item) text(role Role) string { return cell.Text(item.value(role)) }

// Texts returns all that a result depends on besides the spec. Saved results are keyed by it, so an
// item without messages must keep its five texts.
func (item Item) Texts() []string {
	texts := make([]string, 0, len(Roles))
	for i, role := range Roles {
		if role != Messages || item[i] != nil {
			texts = append(texts, cell.Text(item[i]))
		}
	}
	return texts
}

// material is an item in the form that package judge takes.
type material struct {
	judge.Pair
	// before holds the turns that led to the response.
	before judge.Transcript
}

// pair returns the texts for one grader. A response is not made faithful by what the assistant
// itself said earlier, so a grader that checks it against the source gets only the other turns.
func (m material) pair(g grader) judge.Pair {
	turns := m.before
	if g.wants(Source) {
		turns = slices.DeleteFunc(slices.Clone(turns), byAssistant)
	}
	m.Source = turns.Source(m.Source)
	return m.Pair
}

func byAssistant(t judge.Turn) bool {
	return t.Role == judge.RoleAssistant || t.Role == judge.RoleToolCall
}

func (j *Judge) prepare(item Item) (m material, err error) {
	m.Pair = judge.Pair{
		A: item.text(Response), B: item.text(Versus), Source: passages(item.value(Source)),
		Question: item.text(Question), Reference: item.text(Reference),
	}
	turns, err := readTurns(item.value(Messages))
	if err == nil && isConversation(item.value(Question)) {
		if m.Question = ""; turns == nil {
			turns, err = readTurns(item.value(Question))
		}
	}
	if err != nil {
		return m, err
	}
	if j.spec.Whole && turns == nil {
		return m, j.spec.errorf("{whole} needs a conversation, and there is none")
	}
	if err := j.addTurns(&m, turns, item.value(Response) != nil); err != nil {
		return m, err
	}
	given := map[Role]string{Question: m.Question, Reference: m.Reference, Source: m.Source}
	return m, j.checkNeeds(func(role Role) bool {
		return strings.TrimSpace(given[role]) != "" || role == Messages && (len(m.before) > 0 || j.spec.Whole)
	})
}

// addTurns divides a conversation into what is judged and what led to it.
func (j *Judge) addTurns(m *material, turns judge.Transcript, hasResponse bool) (err error) {
	if hasResponse {
		// Some tools save the response both apart and as the last turn.
		last := judge.Turn{Role: judge.RoleAssistant, Text: m.A}
		if len(turns) == 0 || turns[len(turns)-1] != last {
			turns = append(turns, last)
		}
	}
	if j.spec.Whole && slices.ContainsFunc(turns, byAssistant) {
		m.A = turns.String()
		return nil
	}
	if m.A, m.before, err = turns.LastAnswer(); err != nil {
		return err
	}
	for i, turn := range slices.Backward(m.before) {
		if turn.Role == judge.RoleUser {
			if j.spec.User == "trusted" && m.Question == "" {
				m.Question, m.before = turn.Text, slices.Delete(m.before, i, i+1)
			}
			break
		}
	}
	return nil
}

// passages returns a cell's text, or the items of a list with an empty line between them.
func passages(value json.RawMessage) string {
	items, isList := cell.List(value)
	// A list of numbers or records is data, which the gate cuts by its own structure.
	if !isList || slices.ContainsFunc(items, func(item json.RawMessage) bool { return item[0] != '"' }) {
		return cell.Text(value)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = cell.Text(item)
	}
	return strings.Join(texts, "\n\n")
}
