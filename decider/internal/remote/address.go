package remote

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"unicode"
)

// A Provider is a service whose key has a well-known variable.
type Provider struct {
	KeyEnv string
	URL    string
	// Header carries the key. Without one it is a bearer token.
	Header string
}

// OpenRouter serves more than one of the protocols.
var OpenRouter = Provider{KeyEnv: "OPENROUTER_API_KEY", URL: "https://openrouter.ai"}

// OpenAI returns the service that $OPENAI_API_KEY is for.
func OpenAI() Provider {
	return Provider{KeyEnv: "OPENAI_API_KEY", URL: cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com")}
}

// OpenAIKeyAdvice says how to get a key to a server of OpenAI's protocols.
const OpenAIKeyAdvice = "set $OPENAI_API_KEY (it is sent only to $OPENAI_BASE_URL, or else api.openai.com), or name the variable that holds this server's key"

// credentials are the parts of a request that no error or log may show.
type credentials struct {
	header http.Header
	query  string
	// hidden lists each secret as a server might echo it.
	hidden []string
}

// echoedIn reports whether text holds a secret, or six bytes in a row of one. Servers echo
// keys shortened or escaped, so blanking out the whole key would not do.
func (c credentials) echoedIn(text string) bool {
	for _, secret := range c.hidden {
		size := min(6, len(secret))
		for i := 0; size > 0 && i+size <= len(secret); i++ {
			if strings.Contains(text, secret[i:i+size]) {
				return true
			}
		}
	}
	return false
}

// parse never quotes the URL in an error, because it may hold a password.
func parse(raw string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the server's URL must look like http://host:port or https://host/path")
	}
	// With a bare "/", "?" or "#" in a password, its start would be taken for the host.
	if u.User == nil && strings.Contains(u.RawQuery+u.Fragment+strings.ReplaceAll(u.Path, "/@", ""), "@") {
		return nil, errors.New("the server's URL holds a stray @; percent-encode special characters in a password")
	}
	u.Fragment = ""
	return u, nil
}

// takeCredentials moves the secrets out of u, and adds the key that is meant for it.
func takeCredentials(u *url.URL, named Provider, providers []Provider) (credentials, error) {
	creds := credentials{header: http.Header{}, query: u.RawQuery}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		// Short values, such as a version number, would be found in every message.
		if _, value, _ := strings.Cut(pair, "="); len(value) >= 6 {
			decoded, _ := url.QueryUnescape(value)
			creds.hidden = append(creds.hidden, value, decoded)
		}
	}
	if u.User != nil {
		password, _ := u.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		creds.header.Set("Authorization", "Basic "+basic)
		creds.hidden = append(creds.hidden, basic, cmp.Or(password, u.User.Username()))
	}
	u.User, u.RawQuery, u.ForceQuery = nil, "", false

	key, header, err := findKey(u, named, providers)
	switch {
	case key == "":
		return creds, err
	case header == "":
		creds.header.Set("Authorization", "Bearer "+key)
	default:
		creds.header.Set(header, key)
	}
	creds.hidden = append(creds.hidden, key)
	return creds, nil
}

// findKey prefers the variable that the user named to those of the providers.
func findKey(u *url.URL, from Provider, providers []Provider) (key, header string, err error) {
	key = strings.TrimSpace(os.Getenv(from.KeyEnv))
	if from.KeyEnv != "" && key == "" {
		// The name is not shown: it may be the key itself, given by mistake.
		return "", "", errors.New("the environment variable named for the key is not set; give the variable's name, not the key")
	}
	for _, p := range providers {
		if home, err := parse(p.URL); key == "" && err == nil && sameOrigin(home, u) {
			from, key = p, strings.TrimSpace(os.Getenv(p.KeyEnv))
		}
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		return "", "", fmt.Errorf("the key in $%s holds a line break or another control character", from.KeyEnv)
	}
	return key, from.Header, nil
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Scheme == "https" {
			return cmp.Or(u.Port(), "443")
		}
		return cmp.Or(u.Port(), "80")
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// versioned matches a base path that names its own API version, such as /v4 or /v1beta/openai.
var versioned = regexp.MustCompile(`/v\d\w*(/openai)?$`)

// endpointPath completes the path that the user gave. A route is a prefix ("/v1") and a rest.
func endpointPath(given, route string) string {
	given = strings.TrimRight(given, "/")
	prefix, rest := splitRoute(route)
	switch {
	case strings.HasSuffix(given, rest), strings.Contains(given, "/ai/run/"): // Workers AI puts the model last
		return given
	case strings.HasSuffix(given, prefix), prefix == "/v1" && versioned.MatchString(given):
		return given + rest
	}
	return given + route
}

// siblingPath returns the path of route on the server whose main route is at endpoint.
func siblingPath(endpoint, main, route string) string {
	prefix, rest := splitRoute(main)
	return strings.TrimSuffix(strings.TrimSuffix(endpoint, rest), prefix) + route
}

func splitRoute(route string) (prefix, rest string) {
	i := 1 + strings.Index(route[1:], "/")
	return route[:i], route[i:]
}
