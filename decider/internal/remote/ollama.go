package remote

import (
	"context"
	"errors"
	"strings"

	"github.com/ollama/ollama/envconfig"

	"github.com/unsway/unsway/decider"
)

// OllamaHost returns the server that the ollama command would use.
func OllamaHost() string {
	// Ollama's own parser would take credentials for part of the host, and log them.
	if raw := envconfig.Var("OLLAMA_HOST"); strings.Contains(raw, "@") {
		return raw
	}
	return envconfig.ConnectableHost().String()
}

// OllamaDigest returns the digest of a model's weights, template and parameters, or "" if
// the server does not list it. Ollama serves all three protocols, so every back end asks.
// A server that cannot be asked just now is an error: the model may have changed.
func (c *Client) OllamaDigest(ctx context.Context, model string) (string, error) {
	var reply struct {
		Models []struct{ Name, Digest string }
	}
	if err := c.Lookup(ctx, "/api/tags", &reply); errors.Is(err, decider.ErrUnavailable) {
		return "", c.Advise(err)
	}
	for _, m := range reply.Models {
		if strings.EqualFold(m.Name, model) || strings.EqualFold(m.Name, model+":latest") {
			return m.Digest, nil
		}
	}
	return "", nil
}
