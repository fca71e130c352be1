// Package repeats lets a caller count the requests that a decider sends beyond the first for a
// query. As in net/http/httptrace, the watcher travels in the context, so the count passes
// through any wrapper and survives an error.
package repeats

import "context"

type key struct{}

// Watch returns a context in which allow is called before each repeat, perhaps from several
// goroutines at once. An error stops that request. Earlier watchers of ctx are called first.
func Watch(ctx context.Context, allow func() error) context.Context {
	return context.WithValue(ctx, key{}, func() error {
		if err := Announce(ctx); err != nil {
			return err
		}
		return allow()
	})
}

// Announce says that a repeat is about to be sent. With an error it must not be.
func Announce(ctx context.Context) error {
	if allow, ok := ctx.Value(key{}).(func() error); ok {
		return allow()
	}
	return nil
}
