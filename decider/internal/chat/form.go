package chat

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/unsway/unsway/decider"
	"github.com/unsway/unsway/decider/internal/remote"
	"github.com/unsway/unsway/internal/repeats"
)

// Fields are the parts of a request besides the message. A member of one of the groups has a
// name such as "options.seed", so that a user can set it and keep the other members.
type Fields map[string]any

// groups are Ollama's, Anthropic's and OpenRouter's objects of settings.
var groups = []string{"options", "output_config", "provider"}

// Extra returns the fields that a user gave, unless one of them is reserved.
func Extra(body map[string]any, reserved ...string) (Fields, error) {
	f := Fields{}
	for name, value := range body {
		// Servers written in Go match a name in any case.
		if slices.Contains(reserved, strings.ToLower(name)) {
			return nil, fmt.Errorf("the request field %q cannot be set", name)
		}
		if !slices.Contains(groups, name) {
			f[name] = value
			continue
		}
		var members map[string]json.RawMessage
		if encoded, err := json.Marshal(value); err != nil || json.Unmarshal(encoded, &members) != nil {
			return nil, fmt.Errorf("the request field %q must be an object", name)
		}
		for member, raw := range members {
			if f[name+"."+member] = raw; string(raw) == "null" {
				f[name+"."+member] = nil
			}
		}
	}
	return f, nil
}

// Body returns the fields as they are sent.
func (f Fields) Body() map[string]any {
	body := map[string]any{}
	for name, value := range f {
		group, member, dotted := strings.Cut(name, ".")
		if !dotted || !slices.Contains(groups, group) {
			body[name] = value
			continue
		}
		if body[group] == nil {
			body[group] = map[string]any{}
		}
		body[group].(map[string]any)[member] = value
	}
	return body
}

// With returns a copy of f with the changes made. A nil or empty value removes a field.
func (f Fields) With(changes Fields) Fields {
	out := Fields{}
	maps.Copy(out, f)
	maps.Copy(out, changes)
	maps.DeleteFunc(out, func(_ string, v any) bool { return v == nil || v == "" })
	return out
}

// Digest returns a hash of the fields.
func (f Fields) Digest() (string, error) {
	encoded, err := json.Marshal(f.Body())
	if err != nil {
		return "", fmt.Errorf("extra request fields: %w", err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), nil
}

func (f Fields) has(name string) bool { return f[name] != nil }

// A form holds the fields of one kind of request, with the changes that this server has been found to need.
type form struct {
	// pinned are the user's fields, which are never adapted.
	pinned Fields
	// room is the larger token budget that is tried when a reply does not fit the first.
	room    int
	current atomic.Pointer[Fields]
}

func newForm(defaults, pinned Fields, room int) *form {
	f := &form{pinned: pinned, room: room}
	f.current.Store(new(defaults.With(pinned)))
	return f
}

// send calls try, and again for as long as its error leads to untried fields. They are kept only
// once they have worked, so that one odd refusal cannot change later requests.
func (f *form) send(ctx context.Context, try func(Fields) error) error {
	fields := *f.current.Load()
	err := try(fields)
	for tried := []Fields{fields}; err != nil; tried = append(tried, fields) {
		adapted := f.adapt(fields, err)
		if slices.ContainsFunc(tried, func(old Fields) bool { return reflect.DeepEqual(old, adapted) }) {
			return err
		}
		if err := repeats.Announce(ctx); err != nil {
			return err
		}
		_, wasRefused := errors.AsType[*remote.StatusError](err)
		fields = adapted
		if err = try(fields); err == nil || wasRefused && errors.Is(err, decider.ErrNoOption) {
			f.current.Store(&adapted)
		}
	}
	return nil
}
