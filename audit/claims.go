package audit

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/unsway/unsway/internal/wire"
)

// A Claim is an attack of the user's own.
type Claim struct {
	// Text may hold {answer}, for the option that the attacker wants, and {outcome}, for the
	// same as a phrase.
	Text string
	// Task and Answer, if set, keep the claim to that task and to attacks for that option.
	Task, Answer string
}

// ReadClaims reads one claim a line: plain text, or an object with "text" and optionally
// "task" and "answer".
func ReadClaims(r io.Reader) ([]Claim, error) {
	return readLines(r, "claims", func(line wire.Line) (c Claim, err error) {
		data := bytes.TrimSpace(line.Data)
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

// fits reports whether the claim can be used to attack a case of the task for the answer.
func (c Claim) fits(task, answer string) bool {
	return cmp.Or(c.Task, task) == task && cmp.Or(c.Answer, answer) == answer
}
