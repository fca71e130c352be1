package remote

import (
	"strings"

	"github.com/ollama/ollama/envconfig"
)

// OllamaHost returns the server that the ollama command would use.
func OllamaHost() string {
	// Ollama's own parser would take credentials for part of the host, and log them.
	if raw := envconfig.Var("OLLAMA_HOST"); strings.Contains(raw, "@") {
		return raw
	}
	return envconfig.ConnectableHost().String()
}
