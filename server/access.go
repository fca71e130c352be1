package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// guarded lets through only those who may use the server.
func (s *Server) guarded(next http.HandlerFunc) http.HandlerFunc {
	browsers := http.NewCrossOriginProtection()
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case browsers.Check(r) != nil:
			writeError(w, nil, refusal{http.StatusForbidden, "forbidden", "requests from web pages are refused"})
		case s.opts.Token == "" && !isLocal(r):
			writeError(w, nil, refusal{http.StatusForbidden, "forbidden",
				"without a bearer token, this server answers only programs on its machine that call it localhost or by a loopback address"})
		case s.opts.Token != "" && !hasToken(r, s.opts.Token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, nil, refusal{http.StatusUnauthorized, "unauthorized", `send the server's token as "Authorization: Bearer TOKEN"`})
		default:
			next(w, r)
		}
	}
}

// isLocal checks the Host as well as the peer: a web page can point its own name at
// 127.0.0.1, and is then of the same origin to the browser.
func isLocal(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil || !peer.Addr().IsLoopback() {
		return false
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

func hasToken(r *http.Request, token string) bool {
	scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Comparing hashes hides the token's length too.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(sent))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
