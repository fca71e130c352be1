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
	host := envconfig.ConnectableHost()
	if host.Hostname() == "" { // ":11434" listens everywhere
		host.Host = "127.0.0.1" + host.Host
	}
	return host.String()
}

// SameModel reports whether a name that Ollama lists is the model that the user named.
func SameModel(listed, model string) bool {
	return strings.EqualFold(listed, model) || strings.EqualFold(listed, model+":latest")
}
