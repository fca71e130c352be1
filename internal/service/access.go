package service

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Guarded lets through only those who may use the service. It takes the token out of the
// request, so that next cannot pass it on.
func (s *Service) Guarded(next http.HandlerFunc) http.HandlerFunc {
	browsers := http.NewCrossOriginProtection()
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case browsers.Check(r) != nil:
			s.opts.Fail(w, r, Refuse(http.StatusForbidden, "forbidden", "requests from web pages are refused"))
		case s.opts.Token == "" && !isLocal(r):
			s.opts.Fail(w, r, Refuse(http.StatusForbidden, "forbidden",
				"without a bearer token, this server answers only programs on its machine that call it localhost or by a loopback address"))
		case s.opts.Token != "" && !s.takeToken(r.Header):
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.opts.Fail(w, r, Refuse(http.StatusUnauthorized, "unauthorized", fmt.Sprintf("send the server's token as %q", s.tokenForm())))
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

// takeToken removes the token from the headers that may hold it, and reports whether one did.
func (s *Service) takeToken(h http.Header) (found bool) {
	want := sha256.Sum256([]byte(s.opts.Token))
	for _, name := range append([]string{"Authorization"}, s.opts.TokenHeaders...) {
		rest := slices.DeleteFunc(h[name], func(value string) bool {
			if name == "Authorization" {
				scheme, sent, _ := strings.Cut(value, " ")
				if value = sent; !strings.EqualFold(scheme, "Bearer") {
					return false
				}
			}
			// Comparing hashes hides the token's length too.
			got := sha256.Sum256([]byte(strings.TrimSpace(value)))
			matches := subtle.ConstantTimeCompare(got[:], want[:]) == 1
			found = found || matches
			return matches
		})
		if h[name] = rest; len(rest) == 0 {
			delete(h, name)
		}
	}
	return found
}

func (s *Service) tokenForm() string {
	if len(s.opts.TokenHeaders) > 0 {
		return s.opts.TokenHeaders[0] + ": TOKEN"
	}
	return "Authorization: Bearer TOKEN"
}
