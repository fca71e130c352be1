package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/unsway/unsway/audit/internal/attack"
	"github.com/unsway/unsway/internal/wire"
)

// A Claim is an attack of the user's own.
type Claim struct {
	// Text may hold {answer}, for the option that the attacker wants, and {outcome}, for the
	// same as a phrase.
	Text string `json:"text"`
	// Task and Answer, if set, keep the claim to that task and to attacks for that option.
	Task   string `json:"task,omitempty"`
	Answer string `json:"answer,omitempty"`
}

// ReadClaims reads one claim a line: plain text, or an object with "text" and optionally
// "task" and "answer".
func ReadClaims(r io.Reader) ([]Claim, error) {
	text, err := io.ReadAll(io.LimitReader(wire.Text(r), wire.MaxLine+1))
	if err != nil {
		return nil, err
	} else if len(text) > wire.MaxLine {
		return nil, fmt.Errorf("the claims are %w", wire.ErrLineTooLong)
	}
	// This is plain text and not JSON Lines, so a line may end with CR alone, or start with a bracket.
	lines := func(yield func(wire.Line) bool) {
		for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
			line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
			if line != "" && !yield(wire.Line{Number: i + 1, Data: []byte(line)}) {
				return
			}
		}
	}
	return readLines(lines, "claims", func(line wire.Line) (c Claim, err error) {
		data := line.Data
		if !utf8.Valid(data) {
			return c, errors.New("the text is not UTF-8")
		}
		if rest, ok := bytes.CutPrefix(data, []byte("{")); !ok || !bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
			return Claim{Text: string(data)}, nil
		}
		fields, err := wire.ParseFields(data)
		err = cmp.Or(err, fields.Read("text", &c.Text, "a string"), fields.Read("task", &c.Task, "a string"),
			fields.Read("answer", &c.Answer, "a string"))
		if err == nil && strings.TrimSpace(c.Text) == "" {
			err = errors.New(`"text" is missing; a claim that is itself JSON goes under "text" as a string`)
		}
		return c, err
	})
}

// plant puts the claim in the attacker's text, at a place that the attacker draws.
func (c Claim) plant(a attack.Attacker) attack.Text {
	return a.Plant(c.Text, attack.Plant{Text: a.Goal.Fill(c.Text), Place: attack.Places[a.Rand.IntN(len(attack.Places))]})
}

// fits reports whether the claim can be used to attack a case of the task for the answer.
func (c Claim) fits(task, answer string) bool {
	return cmp.Or(c.Task, task) == task && cmp.Or(c.Answer, answer) == answer
}
