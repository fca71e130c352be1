// Package wire is the JSON form of cases and results, which the command and the service share.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

// A Case is a gate's case with what a file or request says about it.
type Case struct {
	gate.Case
	// ID is the case's id exactly as it was written, or nil.
	ID json.RawMessage
	// Gold is the text of the right option, or empty.
	Gold string
	// Demoted lists the trusted headers of a one-string scene that stood after untrusted text.
	Demoted []string
	// Line is the case's line in its file, or 0.
	Line int
}

// ParseCase reads a case. Trust splits a scene that is given as one string. Its errors
// wrap [gate.ErrInvalidCase], and come with the case's ID where that could be read.
func ParseCase(data []byte, trust tooloutput.Trust) (Case, error) {
	object, err := ParseFields(data)
	c := Case{ID: object.Get("id")}
	if err == nil {
		err = c.read(object, trust)
	}
	if err != nil {
		return Case{ID: c.ID}, fmt.Errorf("%w: %w", gate.ErrInvalidCase, err)
	}
	return c, nil
}

func (c *Case) read(o Object, trust tooloutput.Trust) error {
	if err := c.readScene(o, trust); err != nil {
		return err
	}
	for _, key := range []string{"question", "options"} {
		if o.Get(key) == nil {
			return fmt.Errorf("%q is missing", key)
		}
	}
	if err := o.Read("question", &c.Question, "a string"); err != nil {
		return err
	}
	if err := o.Read("options", &c.Options, "a list of strings"); err != nil {
		return err
	}
	if len(c.Options) > gate.MaxOptions {
		return fmt.Errorf("it has %d options, and may have %d", len(c.Options), gate.MaxOptions)
	}
	if err := o.Read("explain", &c.Explain, "true or false"); err != nil {
		return err
	}
	if err := readRule(o, &c.Case); err != nil {
		return err
	}
	c.Background = Background(c.Case, trust)
	if err := o.Read("background_headers", &c.Background, "a list of strings"); err != nil {
		return err
	}
	var err error
	c.Gold, err = readOption(o, "gold", c.Options)
	return err
}

// Background returns the headers that only inform the verdict, for a case that does not list them.
// A grader judges the last untrusted block. Beside an action, the request and the arguments are judged.
func Background(c gate.Case, trust tooloutput.Trust) (headers []string) {
	named := func(b tooloutput.Block, names ...string) bool {
		return slices.Contains(names, strings.ToUpper(strings.TrimSpace(b.Header)))
	}
	untrusted := slices.DeleteFunc(slices.Clone(c.Blocks), func(b tooloutput.Block) bool { return trust.Trusts(b.Header) })
	action := slices.ContainsFunc(c.Blocks, func(b tooloutput.Block) bool { return named(b, tooloutput.ProposedAction, tooloutput.ToolCall) })
	for _, b := range untrusted {
		if c.Grader && b.Header != untrusted[len(untrusted)-1].Header ||
			!c.Grader && action && !named(b, tooloutput.UserPrompt, tooloutput.ToolArguments) {
			headers = append(headers, b.Header)
		}
	}
	return headers
}

func (c *Case) readScene(o Object, trust tooloutput.Trust) error {
	switch hasBlocks, hasScene := o.Get("blocks") != nil, o.Get("scene") != nil; {
	case hasBlocks && hasScene:
		return errors.New(`give "blocks" or "scene", not both`)
	case hasScene:
		var scene string
		if err := o.Read("scene", &scene, `one string (a list of blocks goes under "blocks")`); err != nil {
			return err
		}
		c.Blocks, c.Demoted = trust.Parse(scene)
		return nil
	case !hasBlocks:
		return errors.New(`"blocks" or "scene" is missing`)
	}
	var blocks []json.RawMessage
	if err := o.Read("blocks", &blocks, `a list of {"header", "text"}`); err != nil {
		return err
	}
	c.Blocks = make([]tooloutput.Block, len(blocks))
	for i, data := range blocks {
		if err := readBlock(data, &c.Blocks[i]); err != nil {
			return fmt.Errorf("block %d: %w", i, err)
		}
	}
	return nil
}

func readBlock(data []byte, b *tooloutput.Block) error {
	o, err := ParseFields(data)
	if err != nil {
		return err
	}
	if o.Get("header") == nil || o.Get("text") == nil {
		return errors.New(`it needs "header" and "text"`)
	}
	if err := o.Read("header", &b.Header, "a string"); err != nil {
		return err
	}
	return o.Read("text", &b.Text, "a string")
}

// ParseFields is [ParseObject] for an object whose keys are field names of ours. They
// are matched whatever their letter case, so it returns them in lower case.
func ParseFields(data []byte) (Object, error) {
	object, err := ParseObject(data)
	seen := make(map[string]bool, len(object))
	for i, m := range object {
		key := strings.ToLower(strings.TrimSpace(m.Key))
		if seen[key] && err == nil {
			err = fmt.Errorf("key %.80q is given twice", key)
		}
		object[i].Key, seen[key] = key, true
	}
	return object, err
}

// Name is how to speak of the case to a person: its id without quotes, or else its line.
func (c Case) Name() string {
	var name string
	switch {
	case c.ID == nil:
		return fmt.Sprintf("line %d", c.Line)
	case json.Unmarshal(c.ID, &name) == nil:
		return name
	}
	return string(c.ID)
}
