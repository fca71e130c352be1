package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/unsway/unsway/decider"
)

// ModelVersion returns what the server tells about the model behind a name, or "" if it
// tells nothing. Ollama serves all three protocols and lists a digest of weights, template
// and parameters. Other servers answer any name with the model that they were started with,
// so their one model's description stands in.
//
// A server that cannot be reached just now is an error: the model may have changed.
func (c *Client) ModelVersion(ctx context.Context, model string) (string, error) {
	var list struct {
		Models []struct{ Name, Digest string }
		Data   []struct {
			ID, Root string
			Meta     map[string]any
		}
	}
	for _, route := range []string{"/api/tags", "/v1/models"} {
		err := c.Lookup(ctx, route, &list)
		// Some servers answer an unknown route with 500.
		status, refused := errors.AsType[*StatusError](err)
		if errors.Is(err, decider.ErrUnavailable) && (!refused || status.Code != http.StatusInternalServerError) {
			return "", c.Advise(err)
		}
		for _, m := range list.Models {
			if m.Digest != "" && SameModel(m.Name, model) {
				return m.Digest, nil
			}
		}
		for _, m := range list.Data {
			if m.ID == model || len(list.Data) == 1 {
				return fmt.Sprint(m.ID, " ", m.Root, " ", m.Meta), nil
			}
		}
	}
	return "", nil
}
